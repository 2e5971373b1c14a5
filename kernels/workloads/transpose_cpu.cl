// The tuned transposes for a CPU. A work-item takes ROWS x COLUMNS floats of the input.
//
//   1. Blocks of 16x16 floats are transposed in vector registers.
//   2. Every input row is prefetched: there are more at once than the hardware's prefetcher follows.
//   3. aligned  streaming stores of whole cache lines, where the height allows it
//   4. shifted  for any other height: whole lines again, each cut from two blocks

#ifndef ROWS
#define ROWS 32
#define COLUMNS 256
#define STREAM 1
#endif
#if ROWS % 16 != 0 || COLUMNS % 16 != 0
#error "a work-item takes whole blocks of 16x16"
#endif
#define AHEAD 4  // cache lines between a prefetch and its use

#include "../cpu.h"

// 1 and 2.
__attribute__((always_inline)) void load_transposed(global const float* from, long width, float16 block[16]) {
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    block[i] = *(global const unaligned16*)(from + i * width);
    PREFETCH(from + i * width + 16 * AHEAD);
  }
  transpose_block(block);
}

// Moves one column of the input element by element, at the edges.
void move_column(global const float* in, global float* out, int width, int height, long x, long top) {
  for (long y = max(top, 0L); y < min(top + ROWS, (long)height); ++y) out[x * height + y] = in[y * width + x];
}

// 3. For a height that is a multiple of 16: every output row starts on a cache line.
kernel void aligned(global const float* restrict in, global float* restrict out, int width, int height) {
  const long top = get_global_id(1) * ROWS, bottom = min(top + ROWS, (long)height);
  const long left = get_global_id(0) * COLUMNS, end = min(left + COLUMNS, (long)width);
  long x = left;
  for (; x + 16 <= end; x += 16) {
    for (long y = top; y < bottom; y += 16) {
      float16 block[16];
      load_transposed(in + y * width + x, width, block);
#pragma unroll
      for (int i = 0; i < 16; ++i) STORE(block[i], (global float16*)(out + (x + i) * height + y));
    }
  }
  for (; x < end; ++x) move_column(in, out, width, height, x, top);
}

// 4. Output row x starts (x * height) % 16 floats into a cache line. Each store moves back by that shift:
//
//   an output row   [- the block above -)[----- a block -----)
//   the store                     [shift)[--------------)
//
// The blocks meet in the L1 cache, where a load can start anywhere. Dimension 0 goes down the input, so that
// the block above is still in cache.
kernel void shifted(global const float* restrict in, global float* restrict out, int width, int height) {
  const long top = get_global_id(0) * ROWS;
  const long left = get_global_id(1) * COLUMNS, end = min(left + COLUMNS, (long)width);
  long x = left;
  for (; top > 0 && top + ROWS <= height && x + 16 <= end; x += 16) {
    float16 rows[16][1 + ROWS / 16];
#pragma unroll 1
    for (int k = 0; k <= ROWS / 16; ++k) {
      float16 block[16];
      load_transposed(in + (top + 16 * (k - 1)) * width + x, width, block);
#pragma unroll
      for (int i = 0; i < 16; ++i) rows[i][k] = block[i];
    }
    for (int i = 0; i < 16; ++i) {
      const int shift = (i * (uint)height) % 16;
      const unaligned16* from = (const unaligned16*)((const float*)(rows[i] + 1) - shift);
#pragma unroll
      for (int k = 0; k < ROWS / 16; ++k)
        STORE(from[k], (global float16*)(out + (x + i) * height + top - shift) + k);
    }
  }
  for (; x < end; ++x) move_column(in, out, width, height, x, top - (x * height) % 16);
}
