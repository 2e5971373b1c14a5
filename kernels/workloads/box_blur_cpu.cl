// The tuned float box blur for a CPU. A work-item slides a window ROWS rows down a strip. Its sums start
// afresh, so their error does not grow with the image.
//
//   1. It keeps a running sum for each column, in the L1 cache.
//   2. For a wide mask, it adds up every run of RUN neighbouring sums, LEAD vectors ahead of step 3.
//   3. It adds up MASK_X sums per output, 16 outputs at a time: whole runs, then the rest one by one.
//   4. It moves the sums down a row just behind step 3, so that the loads overlap the arithmetic.
//
//   MASK_X 11, RUN 4   [ runs[x] )[ runs[x + 4] ) down[x + 8] down[x + 9] down[x + 10]

#ifndef MASK_X
#define MASK_X 7
#define MASK_Y 7
#define COLUMNS 2048
#define ROWS 128
#define STREAM 0  // only if the width is a multiple of 16
#endif
#if COLUMNS % 16 != 0
#error "a strip must be whole vectors of 16"
#endif

// An output takes about RUN + MASK_X / RUN additions, which is least near the square root of MASK_X.
#define RUN (MASK_X < 9 ? 1 : MASK_X < 40 ? 4 : 8)
// Far enough for a run to have reached the cache: a load that spans two stores in flight has to wait for
// them.
#define LEAD (RUN > 1 ? MASK_X / 16 + 8 : 0)

#include "../cpu.h"

// The sum of `count` vectors that start `apart` floats from one another.
static __attribute__((always_inline)) float16 add_up(const float* from, const int count, const int apart) {
  float16 total = *(const unaligned16*)from;
#pragma unroll
  for (int i = 1; i < count; ++i) total += *(const unaligned16*)(from + i * apart);
  return total;
}

// 2 and 3.
__attribute__((always_inline)) float16 means_at(long v, const float16* down, float16* runs) {
  enum { kRuns = MASK_X / RUN, kRest = MASK_X % RUN };
  if (RUN > 1) runs[v + LEAD] = add_up((const float*)(down + v + LEAD), RUN, 1);
  float16 total = add_up((const float*)((RUN > 1 ? runs : down) + v), kRuns, RUN);
  if (kRest > 0) total += add_up((const float*)(down + v) + kRuns * RUN, kRest, 1);
  return total * (1.0f / (MASK_X * MASK_Y));
}

kernel void tuned(global const float16* restrict in, global float* restrict out, int width, int height,
                  int pitch) {
  const int left = get_global_id(0) * COLUMNS, columns = min(COLUMNS, width - left);
  const long top = get_global_id(1) * ROWS, in_step = pitch / 16;
  const long vectors = (columns + MASK_X - 1 + 15) / 16;
  in += left / 16;

  // 1. Zeros follow the last vector, because steps 2 and 3 read past it.
  enum { kRoom = (COLUMNS + MASK_X) / 16 + LEAD + 3 };
  float16 down[kRoom], runs[kRoom];
  for (int v = 0; v < vectors + LEAD + 2; ++v) down[v] = 0;
  for (long y = top; y < top + MASK_Y; ++y) {
    for (int v = 0; v < vectors; ++v) down[v] += in[y * in_step + v];
  }

  for (ulong y = top; y < min(top + ROWS, (long)height); ++y) {
    global const float16* leaving = in + y * in_step;
    global const float16* entering = y + 1 < height ? leaving + MASK_Y * in_step : leaving;
    global float* to = out + y * width + left;
    for (int v = 0; v < LEAD; ++v) runs[v] = add_up((const float*)(down + v), RUN, 1);

    ulong v = 0;
    for (; v < columns / 16; ++v) {
      if (COLUMNS >= 8192) {  // a wide strip's rows are long enough to be fetched one at a time
        PREFETCH(entering + in_step + v);
      } else {
        PREFETCH_ROWS_BELOW(entering, y, v, columns / 16, in_step);
      }
      if (!STREAM) PREFETCH(to + width + 16 * v);
      const float16 means = means_at(v, down, runs);
      if (STREAM) STORE(means, (global float16*)to + v);
      if (!STREAM) ((global unaligned16*)to)[v] = means;
      down[v] += entering[v] - leaving[v];  // 4.
    }

    // The right edge, and the halo beyond it.
    if (16 * v < columns) {
      const float16 last[1] = {means_at(v, down, runs)};  // in memory, where a lane can be indexed
      for (int x = 16 * v; x < columns; ++x) to[x] = ((const float*)last)[x % 16];
    }
    for (; v < vectors; ++v) down[v] += entering[v] - leaving[v];
  }
}
