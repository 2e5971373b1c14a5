// Applies one operation STEPS times to every element. Once, the kernel is memory-bound; hundreds of
// times, it is compute-bound. The array holds a whole number of groups' elements.

#ifndef OPERATION
#define OPERATION multiply
#define STEPS 1
#define VALUES 4  // independent elements per work-item
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// `a` and `b` are arguments of the kernel, so that no steps can be folded together.
float add(float x, float a, float b) { return x + b; }
float multiply_add(float x, float a, float b) { return x * a + b; }
float multiply(float x, float a, float b) { return a * x; }
float divide(float x, float a, float b) { return a / x; }
float float_literal(float x, float a, float b) { return x * 1.0001f; }
float double_literal(float x, float a, float b) { return x * 1.0001; }  // to double, multiply, and back

kernel void apply(global const float* restrict in, global float* restrict out, float a, float b) {
  // A work-item's elements lie one group apart, so that each load is coalesced.
  const size_t first = get_group_id(0) * get_local_size(0) * VALUES + get_local_id(0);
  float x[VALUES];
#pragma unroll
  for (int v = 0; v < VALUES; ++v) x[v] = in[first + v * get_local_size(0)];
#pragma unroll 16
  for (int step = 0; step < STEPS; ++step) {
#pragma unroll
    for (int v = 0; v < VALUES; ++v) x[v] = OPERATION(x[v], a, b);
  }
#pragma unroll
  for (int v = 0; v < VALUES; ++v) out[first + v * get_local_size(0)] = x[v];
}
