// The tuned convolution for a CPU. A work-item moves along a band of ROWS rows, a cache line at a time.
//
//   1. It prefetches the rows that the band above did not load, and all its rows from there into the L1
//      cache.
//   2. It keeps a vector of sums per row in registers, and beside them as many weights of one column as fit:
//      TAPS. Every vector that it loads serves all the rows that need it.
//   3. It stores whole lines, with streaming stores if STREAM is set.
//   4. With LAG, each row stores one line behind the row above. Zen 3 streams at half its speed to lines that
//      lie a multiple of 4 KiB apart.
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
#define AHEAD 128  // floats between a prefetch from memory and its use, or 0 for none
#define STREAM 0   // only if the width is a whole number of lines
#define LAG 0      // only with STREAM
#endif
#define HALO (FILTER - 1)
#define LANES ((int)(sizeof(FLOATS) / sizeof(float)))
#define VECTORS (LINE / LANES)
#define KEPT (LAG ? 16 : 1)  // lines of each row that wait to be stored; at least ROWS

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

// 3.
static __attribute__((always_inline)) void store_line(const FLOATS line[VECTORS], global float* to) {
#pragma unroll
  for (int v = 0; v < VECTORS; ++v) {
    if (STREAM) STORE(line[v], (global FLOATS*)to + v);
    if (!STREAM) ((global unaligned*)to)[v] = line[v];
  }
}

kernel void tuned(global const float* restrict in, constant float* weights, global float* restrict out,
                  int width, int height) {
  const long own_top = get_global_id(1) * ROWS, top = min(own_top, (long)height - ROWS);
  in += top * PITCH;
  out += top * width;
  FLOATS lines[KEPT][ROWS][VECTORS];
  const long count = (width + LINE - 1L) / LINE;
  for (long line = 0; line < count; ++line) {
    const long x = min(line * LINE, (long)width - LINE);
    // 1.
#pragma unroll
    for (long row = 0; row < ROWS + HALO; ++row) {
      if (AHEAD > 0 && row >= HALO) PREFETCH(in + row * PITCH + x + AHEAD);
      if (!STREAM && row < ROWS) PREFETCH(out + row * width + x + AHEAD);
    }
#pragma unroll
    for (long row = 0; row < ROWS + HALO; ++row) PREFETCH_TO_L1(in + row * PITCH + x + 3 * LINE);

    // 2.
    UNROLL_IF_TINY
    for (int v = 0; v < VECTORS; ++v) {
      FLOATS sums[ROWS] = {0};
#pragma unroll
      for (int first = 0; first < FILTER; first += TAPS) add_taps(sums, in + x + v * LANES, weights, first);
#pragma unroll
      for (int y = 0; y < ROWS; ++y) lines[line & (KEPT - 1)][y][v] = sums[y];
    }

    // 3 and 4.
#pragma unroll
    for (long y = 0; y < ROWS; ++y) {
      const long lag = LAG * y;
      if (top + y >= own_top && line >= lag)
        store_line(lines[(line - lag) & (KEPT - 1)][y], out + y * width + x - lag * LINE);
    }
  }
  for (long y = own_top - top; LAG && y < ROWS; ++y) {
    for (long line = max(count - y, 0L); line < count; ++line)
      store_line(lines[line & (KEPT - 1)][y], out + y * width + line * LINE);
  }
}
