// Runs an autoregressive model forward from each series' last ORDER values.
#define ORDER 16
#define WEIGHT(k) ((float)((k) + 1) / (ORDER * (ORDER + 1) / 2))

__kernel void forecast_ring(__global const float* past, __global float* future, int steps) {
  const int s = get_global_id(0), series = get_global_size(0);
  float ring[ORDER];  // slow
  for (int k = 0; k < ORDER; k++) ring[k] = past[k * series + s];
  uint head = 0;
  float next = 0.f;
  for (int t = 0; t < steps; t++) {
    next = 0.f;
#pragma unroll
    for (int k = 0; k < ORDER; k++) next += WEIGHT(k) * ring[(head + k) % ORDER];  // slow
    ring[head] = next;                                                             // slow
    head = (head + 1) % ORDER;
  }
  future[s] = next;
}

__kernel void forecast_shift(__global const float* past, __global float* future, int steps) {
  const int s = get_global_id(0), series = get_global_size(0);
  float last[ORDER];
  for (int k = 0; k < ORDER; k++) last[k] = past[k * series + s];
  float next = 0.f;
  for (int t = 0; t < steps; t++) {
    next = 0.f;
#pragma unroll
    for (int k = 0; k < ORDER; k++) next += WEIGHT(k) * last[k];
#pragma unroll
    for (int k = 1; k < ORDER; k++) last[k - 1] = last[k];
    last[ORDER - 1] = next;
  }
  future[s] = next;
}
