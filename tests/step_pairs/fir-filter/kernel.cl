/* A FIR filter. The signal has taps - 1 more samples than the result. */

__kernel void fir(__global const float* signal, __global const float* coeffs, __global float* result,
                  const int taps, const int n) {
  const int gid = get_group_id(0) * get_local_size(0) + get_local_id(0);
  if (gid < n) {
    __global const float* s = signal + gid;
    __global const float* c = coeffs;
    float acc = 0.0f;
    int left = taps;
    while (left-- > 0) {   // slow
      acc += *c++ * *s++;  // slow
    }
    result[gid] = acc;
  }
}

/* Eight adjacent results share a window of samples that slides through registers. */
__kernel void fir_window(__global const float* restrict signal, __global const float* restrict coeffs,
                         __global float* restrict result, const int taps, const int n) {
  const int first = 8 * get_global_id(0);
  if (first + 9 > n) {
    for (int i = first; i < n; ++i) {
      float acc = 0.0f;
      for (int k = 0; k < taps; ++k) acc += coeffs[k] * signal[i + k];
      result[i] = acc;
    }
    return;
  }
  __global const float4* s = (__global const float4*)(signal + first);
  float4 low = 0.0f, high = 0.0f, a = s[0], b = s[1];
#pragma unroll 6
  for (int q = 0; q < taps / 4; ++q) {
    const float4 c = s[q + 2], w = ((__global const float4*)coeffs)[q];
    low += w.x * a;
    low += w.y * (float4)(a.y, a.z, a.w, b.x);
    low += w.z * (float4)(a.z, a.w, b.x, b.y);
    low += w.w * (float4)(a.w, b.x, b.y, b.z);
    high += w.x * b;
    high += w.y * (float4)(b.y, b.z, b.w, c.x);
    high += w.z * (float4)(b.z, b.w, c.x, c.y);
    high += w.w * (float4)(b.w, c.x, c.y, c.z);
    a = b;
    b = c;
  }
  for (int k = taps & ~3; k < taps; ++k) {
    low += coeffs[k] * vload4(0, signal + first + k);
    high += coeffs[k] * vload4(1, signal + first + k);
  }
  ((__global float4*)(result + first))[0] = low;
  ((__global float4*)(result + first))[1] = high;
}
