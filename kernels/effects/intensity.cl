// A copy with STEPS FMAs on every float: STEPS / 4 FLOPs per byte. The array holds a whole number of
// groups' vectors.

#ifndef STEPS
#define STEPS 16
#define FLOATS float4
#define VECTORS 2  // independent chains, which hide an FMA's latency
#endif

kernel void fma_copy(global const FLOATS* restrict in, global FLOATS* restrict out, float factor,
                     float term) {
  // A work-item's vectors lie one group apart, so that each load is coalesced.
  const size_t first = get_group_id(0) * get_local_size(0) * VECTORS + get_local_id(0);
  FLOATS x[VECTORS];
#pragma unroll
  for (int v = 0; v < VECTORS; ++v) x[v] = in[first + v * get_local_size(0)];
#pragma unroll 32
  for (int step = 0; step < STEPS; ++step) {
#pragma unroll
    for (int v = 0; v < VECTORS; ++v) x[v] = x[v] * factor + term;
  }
#pragma unroll
  for (int v = 0; v < VECTORS; ++v) out[first + v * get_local_size(0)] = x[v];
}
