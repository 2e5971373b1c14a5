// A rival to transpose_cpu_staged.cl, with fewer instructions. It streams to four output rows at once, which
// Zen 3 does slowly if they lie a multiple of 4 KiB apart. A work-item takes ROWS x COLUMNS floats of the
// input.
//
//   1. It copies them, row by row, into a tile in its cache, so that its loads come in long runs.
//   2. It transposes 16x4 floats at a time, which fill one cache line in each of four output rows.
//   3. Beside those stores, it prefetches the next work-item's input, which keeps memory busy.
//   4. If the height is RAGGED, each output row moves back to the start of a line, as in `shifted` of
//      transpose_cpu.cl, and the tile has 16 rows more. Rows that lie 16 apart move back alike, so step 1
//      puts their columns side by side.

#ifndef ROWS
#define ROWS 128
#define COLUMNS 256
#define STREAM 1
#define RAGGED 1
#endif
#if ROWS % 16 != 0 || COLUMNS % 64 != 0
#error "a work-item takes whole cache lines, four at a time across"
#endif
#define ACROSS (COLUMNS / 16)  // lines in a row of the tile
#define AHEAD 4                // rows between a prefetch and its use

// Quad q of a tile's row holds column COLUMN_OF(q) of the input, and three more that lie A4.
#if RAGGED
#define A4 16
#define COLUMN_OF(q) ((q) / 16 * 64 + (q) / 8 % 2 * 8 + (q) % 2 * 4 + (q) / 2 % 4)
#else
#define A4 1
#define COLUMN_OF(q) (4 * (q))
#endif

#include "../cpu.h"

// 1 and 4.
__attribute__((always_inline)) void copy_64_floats(global const float* from, float8* to) {
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    float8 v[4];
#pragma unroll
    for (int i = 0; i < 4; ++i)
      v[i] = *(global const unaligned8*)(from + COLUMN_OF(8 * part) + (RAGGED ? 16 : 8) * i);
    if (RAGGED) transpose_halves(v);
#pragma unroll
    for (int i = 0; i < 4; ++i) to[4 * part + i] = v[i];
  }
}

// An odd number of lines, so that a column is spread over the cache's sets.
typedef float4 TileRow[4 * (ACROSS + 1)];

// 2. The loads put rows i and i + 4 into one vector, which saves a round of shuffles.
__attribute__((always_inline)) void store_16x4(const TileRow* rows, long q, global float* to, long height) {
  float8 upper[4], lower[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    upper[i] = (float8)(rows[i][q], rows[i + 4][q]);
    lower[i] = (float8)(rows[i + 8][q], rows[i + 12][q]);
  }
  transpose_halves(upper);
  transpose_halves(lower);
#pragma unroll
  for (int i = 0; i < 4; ++i) STORE((float16)(upper[i], lower[i]), (global float16*)(to + A4 * i * height));
}

kernel void by_rows(global const float* restrict in, global float* restrict out, int width, int height) {
  const long top = get_global_id(1) * ROWS, bottom = min(top + ROWS, (long)height);
  const long first = RAGGED ? max(top - 16, 0L) : top;
  const long left = get_global_id(0) * COLUMNS, columns = min((long)COLUMNS, width - left);
  const long staged_columns = columns / 64 * 64;
  in += left;
  out += left * height;

  // 1. Row y of the input is row y - top + 16 of the tile.
  TileRow tile[16 + ROWS] __attribute__((aligned(64)));
  for (long y = first; y < bottom; ++y) {
    for (long x = 0; x < staged_columns; x += 64) {
#pragma unroll
      for (int k = 0; k < 64; k += 16) PREFETCH_TO_L1(in + (y + AHEAD) * width + x + k);
      copy_64_floats(in + y * width + x, (float8*)(tile[y - top + 16] + x / 4));
    }
  }

  // 2 and 3. What fills no line is moved one float at a time.
  ulong fetched = 0;
  for (ulong q = 0; q < staged_columns / 4; ++q) {
    const long x = COLUMN_OF(q), start = RAGGED ? top - (x * height) % 16 : top;
#pragma unroll 1
    for (long y = start; y < min(start + ROWS, (long)height); y += 16, fetched += 4) {
      if (y >= 0 && y + 16 <= height) {
        store_16x4(tile + (y - top + 16), q, out + x * height + y, height);
      } else {
        for (long row = max(y, 0L); row < min(y + 16, bottom); ++row) {
          for (int i = 0; i < 4; ++i)
            out[(x + A4 * i) * height + row] = ((float*)&tile[row - top + 16][q])[i];
        }
      }
#pragma unroll
      for (int i = 0; i < 4; ++i)
        PREFETCH(in + (first + fetched / ACROSS) * width + COLUMNS + 16 * (fetched % ACROSS + i));
    }
  }
  for (long x = staged_columns; x < columns; ++x) {
    for (long y = top; y < bottom; ++y) out[x * height + y] = in[y * width + x];
  }
}
