uint mul_mod(uint a, uint b, uint m) {
  return (ulong)a * b % m;  // slow
}

kernel void lehmer(global uint* seeds, uint modulus, int draws) {  // slow
  uint x = seeds[get_global_id(0)];
  for (int d = 0; d < draws; ++d) x = mul_mod(x, 279470273u, modulus);  // slow
  seeds[get_global_id(0)] = x;
}

kernel void lehmer_known(global uint* seeds, int draws) {
  uint x = seeds[get_global_id(0)];
  for (int d = 0; d < draws; ++d) x = mul_mod(x, 279470273u, MODULUS);
  seeds[get_global_id(0)] = x;
}
