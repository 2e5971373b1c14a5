#define HIDDEN 768

inline float4 relu(float4 x) { return fmax(x, 0.0f); }

__kernel void bias_add_relu(__global const float4* x, __global const float4* skip, __global const float4* bias,
                            __global float4* y, uint quads, uint width) {  // slow
  uint i = get_global_id(0);
  if (i >= quads) return;
  uint column = i % (width / 4);  // slow
  y[i] = relu(x[i] + bias[column] + skip[i]);
}

__kernel void bias_add_relu_v2(__global const float4* x, __global const float4* skip, __global const float4* bias,
                            __global float4* y, uint quads, uint width) {
  uint i = get_global_id(0);
  if (i >= quads) return;
  uint column = i % (HIDDEN / 4);
  y[i] = relu(x[i] + bias[column] + skip[i]);
}
