// The tuned box blur for a CPU, of floats or of bytes. A work-item walks ROWS rows down a strip, with a
// running sum for each column in its first-level cache. The sums start afresh in every work-item, so
// their error does not grow with the image. Across, a wide mask is added up in two steps: first runs of
// RUN sums, then every RUNth of those.

#ifndef MASK_X
#define MASK_X 7
#define MASK_Y 7
#define BYTES 0
#define COLUMNS 2048  // a multiple of 16
#define ROWS 128
#define STREAM 0  // only if the width is a multiple of 16
#endif
#define TAPS (MASK_X * MASK_Y)
#define RUN (MASK_X < 9 ? 1 : MASK_X < 40 ? 4 : 8)

#include "../cpu.h"

#if BYTES
typedef uchar pixel;
typedef uchar16 pixels;
typedef ushort sum;
typedef ushort16 sums;
#define WIDEN convert_ushort16
#define MEANS(total) convert_uchar16((total + (ushort)(TAPS / 2)) / (ushort)TAPS)
#else
typedef float pixel, sum;
typedef float16 pixels, sums;
#define WIDEN
#define MEANS(total) (total * (1.0f / TAPS))
#endif
typedef pixels __attribute__((aligned(sizeof(pixel)))) unaligned_pixels;
typedef sums __attribute__((aligned(sizeof(sum)))) unaligned_sums;

#define SIXTEEN(array, first) (*(const unaligned_sums*)((const sum*)array + (first)))

kernel void tuned(global const pixels* restrict in, global pixel* restrict out, int width, int height,
                  int pitch) {
  const int left = get_global_id(0) * COLUMNS, columns = min(COLUMNS, width - left);
  const long top = get_global_id(1) * ROWS, in_step = pitch / 16;
  const int vectors = (columns + MASK_X - 1 + 15) / 16;
  in += left / 16;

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

    for (int v = 0; RUN > 1 && v < vectors; ++v) {
      sums run = down[v];
#pragma unroll
      for (int i = 1; i < RUN; ++i) run += SIXTEEN(down, 16 * v + i);
      runs[v] = run;
    }

    // The next row goes in just behind, so that its loads overlap this row's arithmetic.
    for (int v = 0; v < vectors; ++v) {
      PREFETCH(entering + in_step + v);
      if (!STREAM) PREFETCH(to + width + 16 * v);
      if (16 * v < columns) {
        sums total = 0;
#pragma unroll
        for (int i = 0; i + RUN <= MASK_X; i += RUN) total += SIXTEEN((RUN > 1 ? runs : down), 16 * v + i);
#pragma unroll
        for (int i = MASK_X / RUN * RUN; i < MASK_X; ++i) total += SIXTEEN(down, 16 * v + i);
        const pixels means = MEANS(total);
        if (STREAM) {
          STORE(means, (global pixels*)to + v);
        } else if (16 * v + 16 <= columns) {
          ((global unaligned_pixels*)to)[v] = means;
        } else {
          const pixels last[1] = {means};
          for (int x = 16 * v; x < columns; ++x) to[x] = ((const pixel*)last)[x % 16];
        }
      }
      down[v] += WIDEN(entering[v]) - WIDEN(leaving[v]);
    }
  }
}
