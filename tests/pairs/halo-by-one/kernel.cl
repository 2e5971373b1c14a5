// The difference between samples LAG apart. The signal has LAG samples more than the result.

__kernel void lag_serial(__global const float* signal, __global float* diff) {
  __local float window[WG + LAG];
  const int t = get_local_id(0);
  __global const float* start = signal + get_group_id(0) * WG;
  window[t] = start[t];
  if (t == 0) {                                                // slow
    for (int h = WG; h < WG + LAG; h++) window[h] = start[h];  // slow
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  diff[get_global_id(0)] = window[t + LAG] - window[t];
}

__kernel void lag_shared(__global const float* signal, __global float* diff) {
  __local float window[WG + LAG];
  const int t = get_local_id(0);
  __global const float* start = signal + get_group_id(0) * WG;
  window[t] = start[t];
  if (t < LAG) window[WG + t] = start[WG + t];
  barrier(CLK_LOCAL_MEM_FENCE);
  diff[get_global_id(0)] = window[t + LAG] - window[t];
}
