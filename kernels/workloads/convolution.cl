// Convolution without a tile, one step at a time. out[y][x] is the weighted sum of the FILTER x FILTER
// inputs whose top left corner is in[y][x]; rows of `in` are `pitch` apart.
//
//   1. naive               one output per work-item
//   2. reserving           step 1 with a tile's cost in occupancy, and no tile
//   3. scanline            a window that slides down a column, in registers
//   4. blocked             BLOCK x BLOCK outputs per work-item, which share their loads
//   5. one_direction       a separable filter, in two launches
//   6. blend, fused_blend  a following operation as its own kernel, and fused
//
// convolution_literals.cl and convolution_local.cl have the steps that gain nothing. The tuned kernels
// follow in convolution_gpu_small.cl, convolution_gpu_large.cl and convolution_cpu.cl.

#ifndef FILTER
#define FILTER 3
#endif
#ifndef ROWS
#define ROWS 32
#endif
#ifndef BLOCK
#define BLOCK 4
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

// 1.
kernel void naive(global const float* in, constant float* weights, global float* out, int width, int height,
                  int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[y * width + x] = weighted_sum(in + y * pitch + x, weights, pitch);
}

// 2. `naive` again, holding local memory that it does not need: what a tile costs in occupancy alone. A
// driver may drop an unused argument, so it is read if `width` is 0, which it never is.
kernel void reserving(global const float* in, constant float* weights, global float* out,
                      local float* reserved, int width, int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[y * width + x] = weighted_sum(in + y * pitch + x, weights, pitch);
  if (width == 0) *out = *reserved;
}

// 3. A window slides ROWS rows down a column. It stays in registers, so each output loads one new row.
kernel void scanline(global const float* in, constant float* weights, global float* out, int width,
                     int height, int pitch) {
  const size_t x = get_global_id(0), top = get_global_id(1) * ROWS;
  if (x >= width || top >= height) return;
  float window[FILTER * FILTER];  // starts one row low, because each output first shifts it up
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

// 4. A work-item keeps BLOCK x BLOCK sums in registers, and each input that it loads serves all that need it.
kernel void blocked(global const float* in, constant float* weights, global float* out, int width, int height,
                    int pitch) {
  const int left = get_global_id(0) * BLOCK, top = get_global_id(1) * BLOCK;
  if (left >= width || top >= height) return;
  float sum[BLOCK][BLOCK] = {{0}};
#pragma unroll
  for (int row = 0; row < BLOCK + HALO; ++row) {
    global const float* from = in + (long)min(top + row, height + HALO - 1) * pitch;
    float line[BLOCK + HALO];  // the first FILTER inputs always exist, and the others are clamped
#pragma unroll
    for (int i = 0; i < BLOCK + HALO; ++i) line[i] = from[i < FILTER ? left + i : min(left + i, pitch - 1)];
#pragma unroll
    for (int k = 0; k < BLOCK * BLOCK; ++k) {
      const int y = k / BLOCK, x = k % BLOCK;
      if (row < y || row - y > HALO) continue;  // decided at compile time
#pragma unroll
      for (int i = 0; i < FILTER; ++i) sum[y][x] += weights[(row - y) * FILTER + i] * line[x + i];
    }
  }
#pragma unroll
  for (int k = 0; k < BLOCK * BLOCK; ++k) {
    const int y = top + k / BLOCK, x = left + k % BLOCK;
    if (x < width && y < height) out[(long)y * width + x] = sum[k / BLOCK][k % BLOCK];
  }
}

// 5. One pass of a separable filter: FILTER taps that lie `step` apart.
kernel void one_direction(global const float* in, constant float* taps, global float* out, int step,
                          int width, int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < FILTER; ++i) sum += taps[i] * in[y * pitch + x + (long)i * step];
  out[y * width + x] = sum;
}

// 6. An operation that follows the convolution: first as a kernel of its own, then fused into it.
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
