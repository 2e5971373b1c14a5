// One filter, with ever more that the compiler can rely on:
//
//   1. in_memory     adds into out[i], which might be part of `in`, so every sum is stored at once
//   2. restricted    promises that it is not
//   3. in_register   needs no such promise
//   4. compiled_in   also knows the number of taps

#ifndef TAPS
#define TAPS 9
#endif

kernel void in_memory(global const float* in, global const float* weights, global float* out, int taps) {
  const size_t i = get_global_id(0);
  out[i] = 0;
  for (int k = 0; k < taps; ++k) out[i] += weights[k] * in[i + k];
}

kernel void restricted(global const float* restrict in, global const float* restrict weights,
                       global float* restrict out, int taps) {
  const size_t i = get_global_id(0);
  out[i] = 0;
  for (int k = 0; k < taps; ++k) out[i] += weights[k] * in[i + k];
}

kernel void in_register(global const float* in, global const float* weights, global float* out, int taps) {
  const size_t i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < taps; ++k) sum += weights[k] * in[i + k];
  out[i] = sum;
}

kernel void compiled_in(global const float* in, global const float* weights, global float* out) {
  const size_t i = get_global_id(0);
  float sum = 0;
#pragma unroll
  for (int k = 0; k < TAPS; ++k) sum += weights[k] * in[i + k];
  out[i] = sum;
}
