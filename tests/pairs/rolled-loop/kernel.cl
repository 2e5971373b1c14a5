kernel void compound(global const float* rate, global float* balance, float deposit) {
  const size_t account = get_global_id(0);
  const float growth = 1.0f + rate[account];
  float b = balance[account];
#pragma unroll 1                                  // slow
  for (int month = 0; month < MONTHS; ++month) {  // slow
    b = fma(b, growth, deposit);                  // slow
  }
  balance[account] = b;
}

kernel void compound_unrolled(global const float* rate, global float* balance, float deposit) {
  const size_t account = get_global_id(0);
  const float growth = 1.0f + rate[account];
  float b = balance[account];
#pragma unroll
  for (int month = 0; month < MONTHS; ++month) {
    b = fma(b, growth, deposit);
  }
  balance[account] = b;
}
