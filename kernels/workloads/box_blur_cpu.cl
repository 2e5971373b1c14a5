// The tuned box blur for a CPU, of floats or of bytes. A work-item slides a window ROWS rows down a strip.
// Its sums start afresh, so their error does not grow with the image.
//
//   1. It keeps a running sum for each column, in the L1 cache.
//   2. For a wide mask, it first adds up every run of RUN neighbouring sums.
//   3. It adds up MASK_X sums per output, 16 outputs at a time: whole runs, then the rest one by one.
//   4. It moves the sums down a row just behind step 3, so that the loads overlap the arithmetic.
//
//   MASK_X 11, RUN 4   [ runs[x] )[ runs[x + 4] ) down[x + 8] down[x + 9] down[x + 10]

#ifndef MASK_X
#define MASK_X 7
#define MASK_Y 7
#define BYTES 0
#define COLUMNS 2048
#define ROWS 128
#define STREAM 0  // only if the width is a multiple of 16
#endif
#define TAPS (MASK_X * MASK_Y)
#if COLUMNS % 16 != 0
#error "a strip must be whole vectors of 16"
#endif
#if BYTES && TAPS > 256
#error "the sum of a box must fit a ushort"
#endif

// An output takes about RUN + MASK_X / RUN additions, which is least near the square root of MASK_X.
#define RUN (MASK_X < 9 ? 1 : MASK_X < 40 ? 4 : 8)

#include "../cpu.h"

#if BYTES
typedef uchar pixel;
typedef uchar16 pixels;
typedef ushort sum;
typedef ushort16 sums;
#define WIDEN convert_ushort16
#define MEANS(total) convert_uchar16(((total) + (ushort)(TAPS / 2)) / (ushort)TAPS)
#else
typedef float pixel, sum;
typedef float16 pixels, sums;
#define WIDEN
#define MEANS(total) ((total) * (1.0f / TAPS))
#endif
typedef pixels __attribute__((aligned(sizeof(pixel)))) unaligned_pixels;
typedef sums __attribute__((aligned(sizeof(sum)))) unaligned_sums;

// Sixteen sums of `array`, from any sum on.
#define SIXTEEN(array, first) (*(const unaligned_sums*)((const sum*)(array) + (first)))

kernel void tuned(global const pixels* restrict in, global pixel* restrict out, int width, int height,
                  int pitch) {
  const int left = get_global_id(0) * COLUMNS, columns = min(COLUMNS, width - left);
  const long top = get_global_id(1) * ROWS, in_step = pitch / 16;
  const int vectors = (columns + MASK_X - 1 + 15) / 16;
  in += left / 16;

  // 1. Two vectors of zeros follow the last, because steps 2 and 3 read past it.
  enum { kRoom = (COLUMNS + MASK_X) / 16 + 3 };
  sums down[kRoom], runs[kRoom];
  for (int v = 0; v < vectors + 2; ++v) down[v] = runs[v] = 0;
  for (long y = top; y < top + MASK_Y; ++y) {
    for (int v = 0; v < vectors; ++v) down[v] += WIDEN(in[y * in_step + v]);
  }

  for (long y = top; y < min(top + ROWS, (long)height); ++y) {
    global const pixels* leaving = in + y * in_step;
    global const pixels* entering = in + min(y + MASK_Y, (long)height + MASK_Y - 2) * in_step;
    global pixel* to = out + y * width + left;

    // 2.
    for (int v = 0; RUN > 1 && v < vectors; ++v) {
      sums run = down[v];
#pragma unroll
      for (int i = 1; i < RUN; ++i) run += SIXTEEN(down, 16 * v + i);
      runs[v] = run;
    }

    for (int v = 0; v < vectors; ++v) {
      PREFETCH(entering + in_step + v);
      if (!STREAM) PREFETCH(to + width + 16 * v);
      if (16 * v < columns) {
        // 3.
        sums total = 0;
#pragma unroll
        for (int i = 0; i + RUN <= MASK_X; i += RUN) total += SIXTEEN(RUN > 1 ? runs : down, 16 * v + i);
#pragma unroll
        for (int i = (MASK_X / RUN) * RUN; i < MASK_X; ++i) total += SIXTEEN(down, 16 * v + i);
        const pixels means = MEANS(total);
        if (STREAM) {
          STORE(means, (global pixels*)to + v);
        } else if (16 * v + 16 <= columns) {
          ((global unaligned_pixels*)to)[v] = means;
        } else {
          const pixels last[1] = {means};  // in memory, where a lane can be indexed
          for (int x = 16 * v; x < columns; ++x) to[x] = ((const pixel*)last)[x % 16];
        }
      }
      // 4.
      down[v] += WIDEN(entering[v]) - WIDEN(leaving[v]);
    }
  }
}
