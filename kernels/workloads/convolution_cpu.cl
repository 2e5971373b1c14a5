// The tuned convolution for a CPU. A work-item moves along a band of ROWS rows, a vector at a time.
//
//   1. It prefetches the rows that the band above did not load, and the output unless that is streamed.
//   2. It keeps a vector of sums per row in registers. Every vector that it loads serves all the rows
//      that need it.
//   3. It stores whole vectors, with streaming stores if STREAM is set.
//   4. Scalar code finishes the right edge, and a last band of fewer rows.

#ifndef FILTER
#define FILTER 3
#define ROWS 4
#define FLOATS float16
#define AHEAD 128  // floats between a prefetch and its use
#define STREAM 0   // only if the width is a whole number of vectors
#endif
#define HALO (FILTER - 1)
#define LANES ((int)(sizeof(FLOATS) / sizeof(float)))

#include "../cpu.h"

typedef FLOATS __attribute__((aligned(4))) unaligned;

kernel void tuned(global const float* restrict in, constant float* weights, global float* restrict out,
                  int width, int height, int pitch) {
  const long top = get_global_id(1) * ROWS;
  in += top * pitch;
  out += top * width;
  int x = 0;
  for (; top + ROWS <= height && x + LANES <= width; x += LANES) {
    // 1.
#pragma unroll
    for (long row = HALO; row < ROWS + HALO; ++row) {
      PREFETCH(in + row * pitch + x + AHEAD);
      if (!STREAM) PREFETCH(out + (row - HALO) * width + x + AHEAD);
    }

    // 2. Beyond 5x5 the filter's columns stay a loop, which keeps the code small.
    FLOATS sums[ROWS] = {0};
#pragma unroll FILTER <= 5 ? FILTER : 1
    for (int i = 0; i < FILTER; ++i) {
#pragma unroll
      for (long row = 0; row < ROWS + HALO; ++row) {
        const FLOATS loaded = *(global const unaligned*)(in + row * pitch + x + i);
#pragma unroll
        for (int y = 0; y < ROWS; ++y) {
          if (row >= y && row - y <= HALO) sums[y] += weights[(row - y) * FILTER + i] * loaded;
        }
      }
    }

    // 3.
#pragma unroll
    for (long y = 0; y < ROWS; ++y) {
      if (STREAM) STORE(sums[y], (global FLOATS*)(out + y * width + x));
      if (!STREAM) *(global unaligned*)(out + y * width + x) = sums[y];
    }
  }

  // 4.
  for (long y = 0; y < ROWS && top + y < height; ++y) {
    for (int rest = x; rest < width; ++rest) {
      float sum = 0;
      for (int k = 0; k < FILTER * FILTER; ++k)
        sum += weights[k] * in[(y + k / FILTER) * pitch + rest + k % FILTER];
      out[y * width + rest] = sum;
    }
  }
}
