// The tuned transposes for a CPU. A work-item walks along ROWS input rows, turns 16x16 floats round in
// vector registers, and writes whole cache lines.

#ifndef ROWS
#define ROWS 32      // a multiple of 16
#define COLUMNS 256  // likewise
#define STREAM 1
#define HEIGHT_MOD_16 1
#endif
#define AHEAD 4  // cache lines

#include "../cpu.h"

// The walk follows more rows at once than the hardware's prefetcher does, so it asks for each row itself.
__attribute__((always_inline)) void load_turned(global const float* from, long width, float16 block[16]) {
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    block[i] = *(global const unaligned16*)(from + i * width);
    PREFETCH(from + i * width + 16 * AHEAD);
  }
  turn(block);
}

// Moves one column of the input element by element, at the edges.
void move_column(global const float* in, global float* out, int width, int height, long x, long top) {
  for (long y = max(top, 0L); y < min(top + ROWS, (long)height); ++y) out[x * height + y] = in[y * width + x];
}

// For a height that is a multiple of 16: every output row starts on a cache line.
kernel void aligned(global const float* restrict in, global float* restrict out, int width, int height) {
  const long top = get_global_id(1) * ROWS, bottom = min(top + ROWS, (long)height);
  const long left = get_global_id(0) * COLUMNS, end = min(left + COLUMNS, (long)width);
  long x = left;
  for (; x + 16 <= end; x += 16) {
    for (long y = top; y < bottom; y += 16) {
      float16 block[16];
      load_turned(in + y * width + x, width, block);
#pragma unroll
      for (int i = 0; i < 16; ++i) STORE(block[i], (global float16*)(out + (x + i) * height + y));
    }
  }
  for (; x < end; ++x) move_column(in, out, width, height, x, top);
}

// For any height: each line that is written is moved back to start on a cache line, so it joins the end of
// the block above to the start of this one. The shifts are compiled in, to make that one shuffle of
// registers. Dimension 0 goes down the input, so the block above is still in cache.
kernel void shifted(global const float* restrict in, global float* restrict out, int width, int height) {
  const long top = get_global_id(0) * ROWS;
  const long left = get_global_id(1) * COLUMNS, end = min(left + COLUMNS, (long)width);
  long x = left;
  for (; top > 0 && top + ROWS <= height && x + 16 <= end; x += 16) {
    float16 above[16];
    load_turned(in + (top - 16) * width + x, width, above);
    for (long y = top; y < top + ROWS; y += 16) {
      float16 block[16];
      load_turned(in + y * width + x, width, block);
#pragma unroll
      for (int i = 0; i < 16; ++i) {
        const uint shift = i * HEIGHT_MOD_16 % 16;
        const float16 line = shuffle2(above[i], block[i], LANES_16 + 16 - shift);
        STORE(line, (global float16*)(out + (x + i) * height + y - shift));
        above[i] = block[i];
      }
    }
  }
  for (; x < end; ++x) move_column(in, out, width, height, x, top - x * height % 16);
}
