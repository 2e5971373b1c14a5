// The vertical pass of a separable filter, which repeats the image's first and last rows.
#define TAPS (2 * RADIUS + 1)
#define PIXEL(x, y) src[clamp((y), 0, height - 1) * width + (x)]

kernel void blur_columns(global const float* src, global float* dst, constant float* weights, int width,
                         int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;

  float sum = 0;
  for (int d = -RADIUS; d <= RADIUS; d++)          // slow
    sum += weights[d + RADIUS] * PIXEL(x, y + d);  // slow
  dst[y * width + x] = sum;
}

#define ROWS 16

// Each pixel is loaded once, and added to every sum of the strip that it belongs to.
kernel void blur_strips(global const float* restrict src, global float* restrict dst, constant float* weights,
                        int width, int height) {
  const int x = get_global_id(0), top = get_global_id(1) * ROWS;
  if (x >= width || top >= height) return;

  float sum[ROWS] = {0};
#pragma unroll
  for (int i = 0; i < ROWS + TAPS - 1; i++) {
    const float pixel = PIXEL(x, top + i - RADIUS);
#pragma unroll
    for (int row = 0; row < ROWS; row++)
      if (i - row >= 0 && i - row < TAPS) sum[row] += weights[i - row] * pixel;
  }
#pragma unroll
  for (int row = 0; row < ROWS; row++)
    if (top + row < height) dst[(top + row) * width + x] = sum[row];
}
