// Element i is mixed by method i % 3.

uint mix_by(uint method, uint x, int rounds) {
  if (method == 0) {                                                     // slow
    for (int r = 0; r < rounds; r++) x = (x ^ (x >> 15)) * 0x2c1b3c6du;  // slow
  } else if (method == 1) {                                              // slow
    for (int r = 0; r < rounds; r++) x = rotate(x, 5u) * 9u + r;         // slow
  } else {                                                               // slow
    for (int r = 0; r < rounds; r++) x += (x << 10) ^ (x >> 6);          // slow
  }
  return x;
}

kernel void mix_in_order(global const uint* in, global uint* out, int rounds) {
  const uint i = get_global_id(0);
  out[i] = mix_by(i % 3, in[i], rounds);  // slow
}

kernel void mix_by_warp(global const uint* in, global uint* out, int rounds) {
  const uint lid = get_local_id(0), third = get_local_size(0) / 3;
  const uint i = get_group_id(0) * get_local_size(0) + (lid % third) * 3 + lid / third;
  out[i] = mix_by(i % 3, in[i], rounds);
}
