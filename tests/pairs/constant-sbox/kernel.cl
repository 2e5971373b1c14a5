#include "sbox.h"

__kernel void scramble_constant(__global uint* blocks, int rounds) {
  uint x = blocks[get_global_id(0)];
  for (int r = 0; r < rounds; r++) x = rotate(x, 7u) ^ SBOX[x & 31];  // slow
  blocks[get_global_id(0)] = x;
}

__kernel void scramble_local(__global uint* blocks, int rounds) {
  __local uint box[32];
  if (get_local_id(0) < 32) box[get_local_id(0)] = SBOX[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint x = blocks[get_global_id(0)];
  for (int r = 0; r < rounds; r++) x = rotate(x, 7u) ^ box[x & 31];
  blocks[get_global_id(0)] = x;
}
