// The tuned convolution for a GPU and a large filter, which is compute-bound. A work-item slides a window of
// sums down many rows, in a loop that fits the instruction cache. For 3x3, each input row does this:
//
//   sums[2] = sums[1] + weights[2] * row   complete, and stored
//   sums[1] = sums[0] + weights[1] * row
//   sums[0] =           weights[0] * row
//
//   1. Work-items are numbered through all the bands of rows, so that none idles at the right edge.
//   2. The next row's loads start before this row's arithmetic, and later rows are fetched into the cache.
//   3. Near a band's first and last row, rows of weights that serve no output are skipped, SKIP at a time.
//   4. Each sum moves up one place as part of its first FMA, so the window slides without any copy.

#include "convolution_gpu.h"
#include "gpu_prefetch.h"

#define AHEAD 3  // rows

kernel void tuned(global const float* restrict in, Weights weights, global float* restrict out, int width,
                  int height, int pitch, int rows) {
  // 1.
  const uint across = (width + COLUMNS - 1) / COLUMNS, id = get_global_id(0);
  const int x = (id % across) * COLUMNS, top = (id / across) * rows;
  if (top >= height) return;
  const int last_row = min(rows, height - top) + HALO - 1;
  in += (long)top * pitch + x;
  long at = (long)(top - HALO) * width + x;

  float sums[FILTER][COLUMNS] = {{0}}, next[LINE] = {0};
  load_row(next, in);
#pragma unroll
  for (int row = 1; row <= AHEAD; ++row) {
    if (row <= last_row) fetch_line(in + row * pitch);
  }
#pragma unroll 1
  for (int row = 0; row < rows + HALO; ++row, at += width) {
    // 2.
    float line[LINE];
#pragma unroll
    for (int i = 0; i < LINE; ++i) line[i] = next[i];
    if (row < last_row) in += pitch;
    load_row(next, in);
    if (row + AHEAD < last_row) fetch_line(in + AHEAD * pitch);

#pragma unroll
    for (int first = (HALO / SKIP) * SKIP; first >= 0; first -= SKIP) {
      // 3. Row j of the weights serves output row - j, which must lie in 0 .. rows - 1. For some j from
      // `first` on it does if 0 <= row - first < rows + SKIP - 1: one comparison, when unsigned.
      if ((uint)(row - first) >= rows + SKIP - 1) continue;
#pragma unroll
      for (int j = first + SKIP - 1; j >= first; --j) {
        if (j > HALO) continue;
          // 4.
#pragma unroll
        for (int k = 0; k < FILTER * COLUMNS; ++k) {
          const int i = k / COLUMNS, c = k % COLUMNS;
          const float so_far = i > 0 ? sums[j][c] : j > 0 ? sums[j - 1][c] : 0;
          sums[j][c] = so_far + WEIGHT(j, i) * line[c + i];
        }
      }
    }
    if (row >= HALO && row <= last_row) store_row(out, at, sums[HALO], width - x);
  }
}
