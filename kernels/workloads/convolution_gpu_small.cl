// The tuned convolution for a GPU and a small filter, which is memory-bound. It adds to `blocked` of
// convolution.cl:
//
//   1. 16-byte loads and stores.
//   2. A sliding window of sums, drawn in convolution_gpu.h.
//   3. Few rows per work-item, unrolled whole, so that all its loads can be in flight together. The compiler
//      then also drops the sums that lie outside those rows.

#include "convolution_gpu.h"

#if ROWS > 16
#error "too many rows to unroll: use convolution_gpu_large.cl"
#endif

kernel void tuned(global const float4* restrict in, constant float* weights, global float* restrict out,
                  int width, int height, int pitch) {
  const int x = get_global_id(0) * COLUMNS, top = get_global_id(1) * ROWS;
  if (x >= width || top >= height) return;

  float sums[FILTER][COLUMNS] = {{0}};
  float next[LINE];
  load_row(next, in, x, top, pitch);
#pragma unroll
  for (int row = 0; row < ROWS + HALO; ++row) {
    // The next row's loads start before this row's arithmetic.
    float line[LINE];
#pragma unroll
    for (int i = 0; i < LINE; ++i) line[i] = next[i];
    load_row(next, in, x, min(top + row + 1, height + HALO - 1), pitch);

#pragma unroll
    for (int j = HALO; j >= 0; --j) {
      float weight[FILTER];
#pragma unroll
      for (int i = 0; i < FILTER; ++i) weight[i] = weights[j * FILTER + i];
      add_row(sums, j, weight, line);
    }
    const int y = top + row - HALO;
    if (row >= HALO && y < height) store_row(out + (long)y * width + x, sums[HALO], width - x);
  }
}
