// Each output is the sum of REUSE neighbouring inputs, so each input is read REUSE times.

#ifndef REUSE
#define REUSE 8
#define GROUP 256
#endif
#if REUSE < 1
#error "every output needs at least one input"
#endif
#define TILE (GROUP + REUSE - 1)

kernel void from_global(global const uint* restrict in, global uint* restrict out) {
  uint sum = 0;
#pragma unroll
  for (int k = 0; k < REUSE; ++k) sum += in[get_global_id(0) + k];
  out[get_global_id(0)] = sum;
}

// In groups of GROUP. With GROUP = 4 and REUSE = 3:
//
//   tile element        0 1 2 3 4 5
//   loaded by local id  0 1 2 3 0 1
//   read by local id 1    x x x
kernel void from_local(global const uint* restrict in, global uint* restrict out) {
  local uint tile[TILE];
  const uint local_id = get_local_id(0);
#pragma unroll
  for (uint start = 0; start < TILE; start += GROUP) {
    if (start + local_id < TILE) tile[start + local_id] = in[get_global_id(0) + start];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint sum = 0;
#pragma unroll
  for (int k = 0; k < REUSE; ++k) sum += tile[get_local_id(0) + k];
  out[get_global_id(0)] = sum;
}
