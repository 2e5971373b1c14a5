// The tuned convolution for a CPU. A work-item moves along a band of ROWS rows, a cache line at a time.
//
//   1. It prefetches the rows that the band above did not load, and all its rows from there into the L1
//      cache.
//   2. It keeps a vector of sums per row in registers, and beside them as many weights of one column as fit:
//      TAPS. Every vector that it loads serves all the rows that need it.
//   3. It stores whole lines, with streaming stores if STREAM is set.
//
// The last band and the last line of a row move back to lie inside the image. The pitch is compiled in, or
// each row's address would take a register.

#ifndef FILTER
#define FILTER 3
#define ROWS 4  // at most the height
#define TAPS 3
#define FLOATS float16
#define LINE 16  // floats; at most the width
#define PITCH 1024
#define AHEAD 128  // floats between a prefetch from memory and its use
#define STREAM 0   // only if the width is a whole number of lines
#endif
#define HALO (FILTER - 1)
#define LANES ((int)(sizeof(FLOATS) / sizeof(float)))
#define VECTORS (LINE / LANES)

// The filter's columns and a line's vectors stay loops, which keeps the code small and its sums in registers.
// One row of 3x3 has too little work to pay for them.
#if FILTER == 3 && ROWS == 1
#define UNROLL_IF_TINY _Pragma("unroll")
#else
#define UNROLL_IF_TINY _Pragma("unroll 1")
#endif

#include "../cpu.h"

typedef FLOATS __attribute__((aligned(4))) unaligned;

// 2. Adds rows `first` to `first + TAPS - 1` of the weights.
static __attribute__((always_inline)) void add_taps(FLOATS sums[ROWS], global const float* in,
                                                    constant float* weights, const int first) {
  UNROLL_IF_TINY
  for (long i = 0; i < FILTER; ++i) {
#pragma unroll
    for (long row = first; row < first + TAPS + ROWS - 1; ++row) {
      if (row >= ROWS + HALO) continue;
      const FLOATS loaded = *(global const unaligned*)(in + i + row * PITCH);
#pragma unroll
      for (int j = first; j < first + TAPS; ++j) {
        if (j < FILTER && row >= j && row - j < ROWS) sums[row - j] += weights[j * FILTER + i] * loaded;
      }
    }
  }
}

kernel void tuned(global const float* restrict in, constant float* weights, global float* restrict out,
                  int width, int height) {
  const long own_top = get_global_id(1) * ROWS, top = min(own_top, (long)height - ROWS);
  in += top * PITCH;
  out += top * width;
  for (int left = 0; left < width; left += LINE) {
    const long x = min(left, width - LINE);
    // 1.
#pragma unroll
    for (long row = 0; row < ROWS + HALO; ++row) {
      if (row >= HALO) PREFETCH(in + row * PITCH + x + AHEAD);
      if (!STREAM && row < ROWS) PREFETCH(out + row * width + x + AHEAD);
    }
#pragma unroll
    for (long row = 0; row < ROWS + HALO; ++row) PREFETCH_TO_L1(in + row * PITCH + x + 3 * LINE);

    // 2.
    FLOATS lines[VECTORS][ROWS];
    UNROLL_IF_TINY
    for (int v = 0; v < VECTORS; ++v) {
      FLOATS sums[ROWS] = {0};
#pragma unroll
      for (int first = 0; first < FILTER; first += TAPS) add_taps(sums, in + x + v * LANES, weights, first);
#pragma unroll
      for (int y = 0; y < ROWS; ++y) lines[v][y] = sums[y];
    }

    // 3.
#pragma unroll
    for (int k = 0; k < ROWS * VECTORS; ++k) {
      const long y = k / VECTORS, v = k % VECTORS;
      if (top + y < own_top) continue;
      if (STREAM) STORE(lines[v][y], (global FLOATS*)(out + y * width + x) + v);
      if (!STREAM) ((global unaligned*)(out + y * width + x))[v] = lines[v][y];
    }
  }
}
