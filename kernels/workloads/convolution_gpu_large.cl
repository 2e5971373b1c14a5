// The tuned convolution for a GPU and a large filter, which is compute-bound. It differs from
// convolution_gpu_small.cl in these steps:
//
//   1. Many rows per work-item, because its first HALO rows complete no output. They stay a loop, so that
//      the code fits the instruction cache.
//   2. STAGED: weights that are too many for registers come from local memory, four per load.
//   3. SKIP: near the first and last row, rows of weights that serve no output are skipped, SKIP at a time.

#include "convolution_gpu.h"

#ifndef STAGED
#define STAGED 0
#define SKIP FILTER  // which skips nothing
#endif
#define WEIGHT_VECTORS ((FILTER + 3) / 4)  // float4s that hold a row of weights

kernel void tuned(global const float4* restrict in, constant float* weights, global float* restrict out,
                  int width, int height, int pitch) {
  // 2.
  local float4 staged[FILTER][WEIGHT_VECTORS];
  if (STAGED) {
    const int group = get_local_size(0) * get_local_size(1);
    for (int k = get_local_id(1) * get_local_size(0) + get_local_id(0); k < FILTER * FILTER; k += group) {
      ((local float*)staged[k / FILTER])[k % FILTER] = weights[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const int x = get_global_id(0) * COLUMNS, top = get_global_id(1) * ROWS;
  if (x >= width || top >= height) return;

  float sums[FILTER][COLUMNS] = {{0}};
  float next[LINE];
  load_row(next, in, x, top, pitch);
  // 1.
#pragma unroll 1
  for (int row = 0; row < ROWS + HALO; ++row) {
    // The next row's loads start before this row's arithmetic.
    float line[LINE];
#pragma unroll
    for (int i = 0; i < LINE; ++i) line[i] = next[i];
    load_row(next, in, x, min(top + row + 1, height + HALO - 1), pitch);

    // The pitch is even, but the compiler cannot know that. An index that seems to depend on the row keeps
    // it from hoisting every staged weight out of the loop, into more registers than there are.
    const int zero = row * (pitch & 1);
#pragma unroll
    for (int first = (HALO / SKIP) * SKIP; first >= 0; first -= SKIP) {
      // 3. Row j of the weights serves output row - j, which must lie in 0 .. ROWS - 1. For some j from
      // `first` on it does if 0 <= row - first < ROWS + SKIP - 1: one comparison, when unsigned.
      if (SKIP < FILTER && (uint)(row - first) >= ROWS + SKIP - 1) continue;
#pragma unroll
      for (int j = first + SKIP - 1; j >= first; --j) {
        if (j > HALO) continue;
        float weight[4 * WEIGHT_VECTORS];
#pragma unroll
        for (int i = 0; i < FILTER; i += STAGED ? 4 : 1) {
          if (STAGED) unpack(weight + i, staged[j + zero][i / 4]);
          if (!STAGED) weight[i] = weights[j * FILTER + i];
        }
        add_row(sums, j, weight, line);
      }
    }
    const int y = top + row - HALO;
    if (row >= HALO && y < height) store_row(out + (long)y * width + x, sums[HALO], width - x);
  }
}
