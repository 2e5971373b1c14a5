// Normalises a batch of feature maps, and turns its layout from NCHW to NHWC.
#define NCHW(n, c, p) (((n)*channels + (c)) * pixels + (p))
#define NHWC(n, c, p) (((n)*pixels + (p)) * channels + (c))

kernel void to_channels_last(global const float* src, global const float* mean, global const float* scale,
                             global float* dst, int channels, int pixels) {
  int p = get_global_id(0);
  int c = get_global_id(1);
  int n = get_global_id(2);
  if (p >= pixels) return;

  float value = src[NCHW(n, c, p)];
  value = (value - mean[c]) * scale[c];
  dst[NHWC(n, c, p)] = value;  // slow
}

kernel __attribute__((reqd_work_group_size(32, 4, 1))) void to_channels_last_tiled(
    global const float* restrict src, global const float* restrict mean, global const float* restrict scale,
    global float* restrict dst, int channels, int pixels) {
  local float tile[32][33];
  const int x = get_local_id(0), y = get_local_id(1), n = get_global_id(2);
  const int p0 = get_group_id(0) * 32, c0 = get_group_id(1) * 32;
#pragma unroll
  for (int i = 0; i < 32; i += 4)
    tile[y + i][x] = src[NCHW(n, min(c0 + y + i, channels - 1), min(p0 + x, pixels - 1))];
  barrier(CLK_LOCAL_MEM_FENCE);

  const int c = c0 + x;
  if (c >= channels) return;
  const float shift = mean[c], factor = scale[c];
#pragma unroll
  for (int i = 0; i < 32; i += 4)
    if (p0 + y + i < pixels) dst[NHWC(n, c, p0 + y + i)] = (tile[x][y + i] - shift) * factor;
}
