float horner(global const float* c, float x) {
  float y = c[0];  // slow
#pragma unroll
  for (int k = 1; k < TERMS; ++k) y = fma(y, x, c[k]);  // slow
  return y;
}

kernel void tabulate(global float* coeff, global float* table, int n, float dx) {  // slow
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    table[i] = horner(coeff, i * dx);  // slow
  }
}

kernel void tabulate_restrict(global const float* restrict coeff, global float* restrict table, int n,
                              float dx) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    table[i] = horner(coeff, i * dx);
  }
}
