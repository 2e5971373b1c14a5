// Convolution without local memory, one idea at a time. out[y][x] is the weighted sum of the FILTER x
// FILTER inputs whose top left corner is in[y][x]; rows of `in` are `pitch` apart.

#ifndef FILTER
#define FILTER 3
#endif
#ifndef ROWS
#define ROWS 32
#endif
#define HALO (FILTER - 1)

float weighted_sum(global const float* corner, constant float* weights, int pitch) {
  float sum = 0;
#pragma unroll
  for (int j = 0; j < FILTER; ++j) {
#pragma unroll
    for (int i = 0; i < FILTER; ++i) sum += weights[j * FILTER + i] * corner[(long)j * pitch + i];
  }
  return sum;
}

kernel void naive(global const float* in, constant float* weights, global float* out, int width, int height,
                  int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[y * width + x] = weighted_sum(in + y * pitch + x, weights, pitch);
}

// `naive` again, holding local memory that it never touches: what a tile costs in occupancy alone.
kernel void reserving(global const float* in, constant float* weights, global float* out,
                      local float* reserved, int width, int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[y * width + x] = weighted_sum(in + y * pitch + x, weights, pitch);
}

// A work-item walks ROWS rows down a column. Its window stays in registers, so it loads one row a step.
kernel void scanline(global const float* in, constant float* weights, global float* out, int width,
                     int height, int pitch) {
  const size_t x = get_global_id(0), top = get_global_id(1) * ROWS;
  if (x >= width || top >= height) return;
  float window[FILTER * FILTER];
#pragma unroll
  for (int k = 0; k < HALO * FILTER; ++k)
    window[FILTER + k] = in[(top + k / FILTER) * pitch + x + k % FILTER];
  for (size_t y = top; y < top + ROWS && y < height; ++y) {
    float sum = 0;
#pragma unroll
    for (int k = 0; k < FILTER * FILTER; ++k) {
      window[k] = k < HALO * FILTER ? window[k + FILTER] : in[(y + HALO) * pitch + x + k % FILTER];
      sum += weights[k] * window[k];
    }
    out[y * width + x] = sum;
  }
}

// A work-item keeps 4x4 sums in registers, and each input that it loads serves all that need it.
kernel void blocked(global const float* in, constant float* weights, global float* out, int width, int height,
                    int pitch) {
  const int left = get_global_id(0) * 4, top = get_global_id(1) * 4;
  if (left >= width || top >= height) return;
  float sum[4][4] = {{0}};
#pragma unroll
  for (int row = 0; row < 4 + HALO; ++row) {
    global const float* from = in + (long)min(top + row, height + HALO - 1) * pitch;
    float line[4 + HALO];
#pragma unroll
    for (int i = 0; i < 4 + HALO; ++i) line[i] = from[i < FILTER ? left + i : min(left + i, pitch - 1)];
#pragma unroll
    for (int k = 0; k < 16; ++k) {
      const int y = k / 4, x = k % 4;
      if (row < y || row - y > HALO) continue;
#pragma unroll
      for (int i = 0; i < FILTER; ++i) sum[y][x] += weights[(row - y) * FILTER + i] * line[x + i];
    }
  }
#pragma unroll
  for (int k = 0; k < 16; ++k) {
    const int y = top + k / 4, x = left + k % 4;
    if (x < width && y < height) out[(long)y * width + x] = sum[k / 4][k % 4];
  }
}

// One pass of a separable filter: FILTER taps that lie `step` apart.
kernel void one_direction(global const float* in, constant float* taps, global float* out, int step,
                          int width, int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < FILTER; ++i) sum += taps[i] * in[y * pitch + x + (long)i * step];
  out[y * width + x] = sum;
}

// A step that follows the convolution: first as a kernel of its own, then fused into it.
kernel void blend(global const float* blurred, global const float* other, global float* out, int width,
                  int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[y * width + x] = 0.5f * (blurred[y * width + x] + other[y * width + x]);
}

kernel void fused_blend(global const float* in, constant float* weights, global const float* other,
                        global float* out, int width, int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  out[y * width + x] = 0.5f * (weighted_sum(in + y * pitch + x, weights, pitch) + other[y * width + x]);
}
