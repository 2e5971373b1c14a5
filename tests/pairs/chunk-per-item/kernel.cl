__kernel void axpy_chunks(__global const float* x, __global float* y, const float a, const int chunk) {
  const size_t first = get_global_id(0) * chunk;
  __global const float* src = x + first;
  __global float* dst = y + first;
  for (int k = 0; k < chunk; k++) {
    *dst += a * *src;  // slow
    src++;
    dst++;
  }
}

__kernel void axpy_interleaved(__global const float* x, __global float* y, const float a, const int chunk) {
  const size_t first = get_global_id(0);
  __global const float* src = x + first;
  __global float* dst = y + first;
  for (int k = 0; k < chunk; k++) {
    *dst += a * *src;
    src += get_global_size(0);
    dst += get_global_size(0);
  }
}
