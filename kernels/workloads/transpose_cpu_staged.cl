// The tuned transpose for a CPU whose registers cannot hold 16x16 floats. A work-item takes ROWS x COLUMNS
// floats of the input.
//
//   1. It transposes them, in blocks of 8x4, into a tile in its cache.
//   2. It stores the tile row by row, so that streaming stores come in long runs. As in `shifted` of
//      transpose_cpu.cl, each row moves back to the start of a cache line, so the tile has 16 floats more.
//   3. Beside each store, it prefetches a line of the next work-item's input.

#ifndef ROWS
#define ROWS 128
#define COLUMNS 128
#define STREAM 1
#endif
#if ROWS % 16 != 0 || COLUMNS % 16 != 0
#error "a work-item takes whole cache lines"
#endif

#include "../cpu.h"

kernel void staged(global const float* restrict in, global float* restrict out, int width, int height) {
  const long top = get_global_id(1) * ROWS, bottom = min(top + ROWS, (long)height);
  const long left = get_global_id(0) * COLUMNS, columns = min((long)COLUMNS, width - left);
  const long first = height % 16 == 0 ? top : max(top - 16, 0L);
  in += left;
  out += left * height;

  // 1. Row y of the input goes to place y - top + 16. What fills no block is moved one float at a time.
  float tile[COLUMNS][16 + ROWS] __attribute__((aligned(64)));
  for (long y = first; y < bottom; y += 8) {
    const long rows = min(8L, bottom - y);
    long x = 0;
    for (; rows == 8 && x + 4 <= columns; x += 4) {
      float8 block[4];
      load_columns(in + y * width + x, width, block);
#pragma unroll
      for (int i = 0; i < 4; ++i) *(float8*)(tile[x + i] + (y - top + 16)) = block[i];
    }
    for (; x < columns; ++x) {
      for (long i = y; i < y + rows; ++i) tile[x][i - top + 16] = in[i * width + x];
    }
  }

  // 2 and 3.
  for (ulong x = 0; x < columns; ++x) {
    const long start = top - (x * height) % 16;
#pragma unroll
    for (ulong k = 0; k < ROWS / 16; ++k) {
      const ulong line = x * (ROWS / 16) + k;
      PREFETCH(in + (top + line / (COLUMNS / 16)) * width + COLUMNS + 16 * (line % (COLUMNS / 16)));
      const long y = start + 16 * k;
      if (y >= 0 && y + 16 <= height) {
        STORE(*(const unaligned16*)(tile[x] + (y - top + 16)), (global float16*)(out + x * height + y));
      } else {
        for (long i = max(y, 0L); i < min(y + 16, bottom); ++i) out[x * height + i] = tile[x][i - top + 16];
      }
    }
  }
}
