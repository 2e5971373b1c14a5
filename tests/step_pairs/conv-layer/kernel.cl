// A 3x3 convolution layer with a bias and a ReLU. The input's planes have a border of one pixel.
#define IN(c, y, x) input[((c) * (height + 2) + (y)) * (width + 2) + (x)]
#define WEIGHT(f, c, ky, kx) weights[(((f)*channels + (c)) * 3 + (ky)) * 3 + (kx)]
#define OUT(f, y, x) output[((f)*height + (y)) * width + (x)]

static inline float relu(float v) { return v > 0.0f ? v : 0.0f; }

kernel void conv3x3(global const float* input, global const float* weights, global const float* bias,
                    global float* output, int width, int height, int channels, int filters) {
  const int x = get_global_id(0), y = get_global_id(1), f = get_global_id(2);
  if (x < width && y < height && f < filters) {
    float v = bias[f];
    for (int c = 0; c < channels; ++c) {  // slow
      for (int ky = 0; ky < 3; ++ky) {
        for (int kx = 0; kx < 3; ++kx) {
          v += WEIGHT(f, c, ky, kx) * IN(c, y + ky, x + kx);  // slow
        }
      }
    }
    OUT(f, y, x) = relu(v);
  }
}

#define ROWS 8
#define FILTERS 8

// Each work-item computes ROWS pixels of a column for FILTERS filters.
kernel void conv3x3_blocks(global const float* restrict input, global const float* restrict weights,
                           global const float* restrict bias, global float* restrict output, int width,
                           int height, int channels, int filters) {
  const int x = get_global_id(0), y0 = get_global_id(1) * ROWS, f0 = get_global_id(2) * FILTERS;
  if (x >= width || y0 >= height) return;

  float v[FILTERS][ROWS];
#pragma unroll
  for (int f = 0; f < FILTERS; ++f)
#pragma unroll
    for (int r = 0; r < ROWS; ++r) v[f][r] = bias[min(f0 + f, filters - 1)];

  for (int c = 0; c < channels; ++c) {
    float patch[ROWS + 2][3];
#pragma unroll
    for (int r = 0; r < ROWS + 2; ++r) {
      global const float* line = &IN(c, min(y0 + r, height + 1), x);
#pragma unroll
      for (int kx = 0; kx < 3; ++kx) patch[r][kx] = line[kx];
    }
#pragma unroll
    for (int f = 0; f < FILTERS; ++f) {
      global const float* taps = &WEIGHT(min(f0 + f, filters - 1), c, 0, 0);
#pragma unroll
      for (int k = 0; k < 9; ++k) {
        const float tap = taps[k];
#pragma unroll
        for (int r = 0; r < ROWS; ++r) v[f][r] += tap * patch[r + k / 3][k % 3];
      }
    }
  }

#pragma unroll
  for (int f = 0; f < FILTERS; ++f)
#pragma unroll
    for (int r = 0; r < ROWS; ++r)
      if (f0 + f < filters && y0 + r < height) OUT(f0 + f, y0 + r, x) = relu(v[f][r]);
}
