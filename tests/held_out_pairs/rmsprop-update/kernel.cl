#define EPSILON 1e-8f

__kernel void rmsprop(__global const float2* w, __global const float2* grad, __global const float2* v,
                      __global float2* w_out, __global float2* v_out, int pairs, float rate, float decay) {
  int i = get_global_id(0);
  if (i >= pairs) return;
  float2 weight = w[i], g = grad[i];
  float2 mean_square = decay * v[i] + (1.0f - decay) * g * g;
  v_out[i] = mean_square;
  w_out[i] = weight - rate * g / sqrt(mean_square + EPSILON);  // slow
}

__kernel void rmsprop_v2(__global const float2* w, __global const float2* grad, __global const float2* v,
                      __global float2* w_out, __global float2* v_out, int pairs, float rate, float decay) {
  int i = get_global_id(0);
  if (i >= pairs) return;
  float2 weight = w[i], g = grad[i];
  float2 mean_square = decay * v[i] + (1.0f - decay) * g * g;
  v_out[i] = mean_square;
  w_out[i] = weight - rate * g * rsqrt(mean_square + EPSILON);
}
