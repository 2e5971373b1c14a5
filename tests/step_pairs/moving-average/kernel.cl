/* The exponential moving average of many series, one series per row. */

__kernel void ema(__global const float* series, __global float* smooth, float alpha, int count, int length) {
  int row = get_global_id(0);
  __global const float *in, *end;
  __global float* out;
  float level = 0.0f;

  if (row >= count) return;
  in = series + row * length;
  out = smooth + row * length;
  for (end = in + length; in < end; in++, out++) {
    level += alpha * (*in - level);  // slow
    *out = level;                    // slow
  }
}

#define GROUP 64
#define SPAN 32

/* The group moves SPAN samples of each of its rows through a tile, along memory. */
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void ema_tiled(
    __global const float* restrict series, __global float* restrict smooth, float alpha, int count,
    int length) {
  __local float tile[GROUP][SPAN + 1];
  const int id = get_local_id(0), x = id % SPAN, y = id / SPAN, top = get_group_id(0) * GROUP;
  float level = 0.0f;

  for (int start = 0; start < length; start += SPAN) {
#pragma unroll
    for (int r = 0; r < GROUP; r += GROUP / SPAN)
      tile[y + r][x] = series[min(top + y + r, count - 1) * length + min(start + x, length - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < SPAN; i++) {
      level += alpha * (tile[id][i] - level);
      tile[id][i] = level;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int r = 0; r < GROUP; r += GROUP / SPAN)
      if (top + y + r < count && start + x < length)
        smooth[(top + y + r) * length + start + x] = tile[y + r][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
