// The tuned transpose for a CPU. A work-item walks along a block of ROWS input rows, turns 16x16 floats
// round in vector registers, and writes whole cache lines. Meanwhile it prefetches the next block in the
// order that memory likes, row by row. Each run of writes is moved back to start on a cache line.

#ifndef ROWS
#define ROWS 64      // a multiple of 16
#define COLUMNS 256  // a multiple of 256
#define STREAM 1
#define ALIGN 16  // 0 if the height is a multiple of 16 already
#endif
#define PARTS ((ALIGN + ROWS) / 16)

#include "../cpu.h"

int shift_of(long x, int height) { return ALIGN ? x * height % 16 : 0; }

kernel void tuned(global const float* restrict in, global float* restrict out, int width, int height) {
  const long top = get_global_id(1) * ROWS, left = get_global_id(0) * COLUMNS;
  const long end = min(left + COLUMNS, (long)width);
  long x = left;

  for (uint fetched = 0; top >= ALIGN && top + ROWS <= height && x + 16 <= end; x += 16) {
    float16 turned[16][PARTS];
    for (int part = 0; part < PARTS; ++part, fetched += 256) {
      global const float* from = in + (top - ALIGN + 16 * part) * width + x;
      global const float* ahead = in + (top - ALIGN + fetched / COLUMNS) * width + end + fetched % COLUMNS;
      float16 block[16];
#pragma unroll
      for (long i = 0; i < 16; ++i) {
        block[i] = *(global const unaligned16*)(from + i * width);
        PREFETCH(ahead + 16 * i);
      }
      turn(block);
#pragma unroll
      for (int i = 0; i < 16; ++i) turned[i][part] = block[i];
    }
    for (int i = 0; i < 16; ++i) {
      const int shift = shift_of(x + i, height);
      const unaligned16* run = (const unaligned16*)((const float*)turned[i] + ALIGN - shift);
      global float16* to = (global float16*)(out + (x + i) * height + top - shift);
#pragma unroll
      for (int line = 0; line < ROWS / 16; ++line) {
        if (!STREAM) PREFETCH(to + line + height);
        STORE(run[line], to + line);
      }
    }
  }

  // The edges.
  for (; x < end; ++x) {
    const long first = top - shift_of(x, height);
    for (long y = max(first, 0L); y < min(first + ROWS, (long)height); ++y)
      out[x * height + y] = in[y * width + x];
  }
}
