// Each load gives the index of the next, so none can start early, and the time of a step is a latency. The
// nodes form one ring in random order, which no prefetcher can follow. One work-item runs.

#define UNROLLED 16  // `steps` is a multiple of it

#define CHASE(ring, at, steps)                                          \
  for (int step = 0; step < (steps); step += UNROLLED) {                \
    _Pragma("unroll") for (int k = 0; k < UNROLLED; ++k) at = ring[at]; \
  }

// The work-item's id is 0. Starting from it keeps the loads off a scalar unit, which has a cache of its own.
kernel void in_global(global const uint* ring, global uint* out, int steps) {
  uint at = get_global_id(0);
  CHASE(ring, at, steps)
  *out = at;
}

// A ring too long for one launch. Each goes on where the last one stopped, or it would find that one's nodes
// in the cache. A node's second word is its place in the ring, which shows how far the launch came.
kernel void in_long_ring(global const uint* ring, global uint* out, int steps, global uint* cursor, int nodes,
                         int node_words) {
  const uint first = (*cursor + (uint)get_global_id(0)) % nodes * node_words;
  uint at = first;
  CHASE(ring, at, steps)
  *cursor = at / node_words;
  *out = (ring[at + 1] + nodes - ring[first + 1]) % nodes;
}

kernel void in_constant(constant uint* ring, global uint* out, int steps) {
  uint at = get_global_id(0);
  CHASE(ring, at, steps)
  *out = at;
}

kernel void in_local(global const uint* ring, global uint* out, int steps, local uint* copy, int words) {
  for (int i = 0; i < words; ++i) copy[i] = ring[i];
  uint at = get_global_id(0);
  CHASE(copy, at, steps)
  *out = at;
}

// One chain for each work-item. Until they fill the device, more of them take no longer. The term is a
// literal: with both in registers, a lone chain runs at half an H100's rate.
kernel void fma_chain(global float* out, float factor, int steps) {
  float x = get_global_id(0) % 256;
  for (int step = 0; step < steps; step += 4 * UNROLLED) {
#pragma unroll
    for (int k = 0; k < 4 * UNROLLED; ++k) x = x * factor + 1.0f;
  }
  out[get_global_id(0)] = x;
}
