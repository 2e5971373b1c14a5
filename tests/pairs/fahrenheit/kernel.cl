__kernel void to_fahrenheit(__global const float* celsius, __global float* out, const unsigned int count) {
  size_t i = get_global_id(0);
  if (i < count) out[i] = celsius[i] * 1.8 + 32.0;  // slow
}

__kernel void to_fahrenheit_f(__global const float* celsius, __global float* out, const unsigned int count) {
  size_t i = get_global_id(0);
  if (i < count) out[i] = celsius[i] * 1.8f + 32.0f;
}
