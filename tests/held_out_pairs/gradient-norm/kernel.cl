#define WG 256

inline float group_sum(float x, __local float* buf) {
  int lid = get_local_id(0);
  buf[lid] = x;
  for (int s = WG / 2; s > 0; s >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < s) buf[lid] += buf[lid + s];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return buf[0];
}

__kernel void squares(__global const float* grad, __global float* partial, int quads) {
  __local float buf[WG];
  float acc = 0.0f;
  for (int i = get_global_id(0); i < quads; i += get_global_size(0)) {
    float4 g = vload4(i, grad);
    acc += dot(g, g);
  }
  acc = group_sum(acc, buf);
  if (get_local_id(0) == 0) partial[get_group_id(0)] = acc;
}

__kernel void finish(__global const float* partial, __global float* norm, int parts) {
  __local float buf[WG];
  float acc = 0.0f;
  for (int i = get_local_id(0); i < parts; i += WG) acc += partial[i];
  acc = group_sum(acc, buf);
  if (get_local_id(0) == 0) *norm = sqrt(acc);
}
