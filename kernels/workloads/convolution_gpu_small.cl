// The tuned convolution for a GPU, where the filter is small and so memory-bound, or the image is small. It
// adds to `blocked` of convolution.cl:
//
//   1. Loads and stores of 16 bytes.
//   2. Few rows per work-item, unrolled whole, so that all its loads can be in flight together.

#include "convolution_gpu.h"

#if ROWS > 16
#error "too many rows to unroll: use convolution_gpu_large.cl"
#endif

kernel void tuned(global const float* restrict in, Weights weights, global float* restrict out, int width,
                  int height, int pitch) {
  const int x = get_global_id(0) * COLUMNS, top = get_global_id(1) * ROWS;
  if (x >= width || top >= height) return;
  in += (long)top * pitch + x;

  float sums[ROWS][COLUMNS] = {{0}}, line[LINE];
#pragma unroll
  for (int row = 0; row < ROWS + HALO; ++row) {
    const int done = row - HALO;  // the output row that this input row completes
    load_row(line, in);
    if (done < 0 || top + done + 1 < height) in += pitch;
#pragma unroll
    for (int y = 0; y < ROWS; ++y) {
      if (y < done || y > row) continue;
#pragma unroll
      for (int k = 0; k < FILTER * COLUMNS; ++k) {
        const int i = k / COLUMNS, c = k % COLUMNS;
        sums[y][c] += WEIGHT(row - y, i) * line[c + i];
      }
    }
    if (done >= 0 && top + done < height)
      store_row(out, (long)(top + done) * width + x, sums[done], width - x);
  }
}
