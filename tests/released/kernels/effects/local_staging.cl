// Each output is the sum of REUSE neighbouring inputs, so each input is read REUSE times.

#ifndef REUSE
#define REUSE 8
#define GROUP 256
#endif

kernel void from_global(global const uint* restrict in, global uint* restrict out) {
  uint sum = 0;
#pragma unroll
  for (int k = 0; k < REUSE; ++k) sum += in[get_global_id(0) + k];
  out[get_global_id(0)] = sum;
}

kernel void from_local(global const uint* restrict in, global uint* restrict out) {
  local uint tile[GROUP + REUSE - 1];
  const uint lane = get_local_id(0);
#pragma unroll
  for (uint start = 0; start < GROUP + REUSE - 1; start += GROUP) {
    if (start + lane < GROUP + REUSE - 1) tile[start + lane] = in[get_global_id(0) + start];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint sum = 0;
#pragma unroll
  for (int k = 0; k < REUSE; ++k) sum += tile[get_local_id(0) + k];
  out[get_global_id(0)] = sum;
}
