// Turns 16-bit radar echoes from one row per pulse to one row per range bin.

__kernel void corner_turn(__global const short* echoes, __global short* turned, unsigned pulses,
                          unsigned bins) {
  size_t pulse = get_global_id(0);
  size_t bin = get_global_id(1);
  if (pulse < pulses && bin < bins) turned[bin * pulses + pulse] = echoes[pulse * bins + bin];  // slow
}

#define TILE 64

__kernel __attribute__((reqd_work_group_size(TILE, 4, 1))) void corner_turn_tiled(
    __global const short* restrict echoes, __global short* restrict turned, unsigned pulses, unsigned bins) {
  __local short tile[TILE][TILE + 2];
  const unsigned x = get_local_id(0), y = get_local_id(1);
  const unsigned pulse0 = get_group_id(0) * TILE, bin0 = get_group_id(1) * TILE;
#pragma unroll
  for (unsigned i = 0; i < TILE; i += 4)
    tile[y + i][x] = echoes[min(pulse0 + y + i, pulses - 1) * bins + min(bin0 + x, bins - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (unsigned i = 0; i < TILE; i += 4)
    if (bin0 + y + i < bins && pulse0 + x < pulses)
      turned[(bin0 + y + i) * pulses + pulse0 + x] = tile[x][y + i];
}
