// The tuned 8-bit box blur for a CPU. As in box_blur_cpu.cl, a work-item slides running sums of columns down
// a strip. The sums of the even and of the odd columns are kept apart, so that:
//
//   1. a mask and a shift widen the pixels, and a shift joins the means again, with no shuffle;
//   2. two neighbouring boxes share all but their ends. For a radius of 2:
//
//        columns    even[0] odd[0] even[1] odd[1] even[2] odd[2]
//        even box   [-----)[----------- shared ----------)
//        odd box           [----------- shared ----------)[----)
//
//   3. It divides 16-bit sums by a constant, which compiles to the high half of a product and a shift.

#ifndef RADIUS
#define RADIUS 3
#define COLUMNS 4096
#define ROWS 128
#define STREAM 0  // only if the width is a multiple of 64
#endif
#if RADIUS > 7
#error "the sum of a box must fit a ushort"
#endif
#if COLUMNS % 64 != 0
#error "a strip must be whole cache lines"
#endif
#define MASK (2 * RADIUS + 1)
#define TAPS (MASK * MASK)

#include "../cpu.h"

#define LANES (IS_NATIVE ? 32 : 16)  // OpenCL's own vectors end at 16, which is half a cache line
#define PIXELS (2 * LANES)
typedef ushort ushorts __attribute__((ext_vector_type(LANES)));
typedef ushorts __attribute__((aligned(1))) unaligned;

// 1.
#define EVEN_PIXELS(pixels) ((pixels) & (ushort)0xff)
#define ODD_PIXELS(pixels) ((pixels) >> (ushort)8)

// 3. Written out, the product is widened to 32 bits by PoCL, and takes twice the instructions.
#define MEANS(sums) ((sums) / (ushort)TAPS)

// A vector of `sums`, from any one of them on.
#define FROM(sums, first) (*(const unaligned*)((const ushort*)(sums) + (first)))

// 2.
__attribute__((always_inline)) void make_means(ushorts* means, const ushorts* even, const ushorts* odd) {
  ushorts shared = TAPS / 2;  // to round to nearest
#pragma unroll
  for (int i = 0; i < RADIUS; ++i) shared += FROM(odd, i) + FROM(even, i + 1);
  *means = MEANS(shared + *even) | (MEANS(shared + FROM(odd, RADIUS)) << (ushort)8);
}

__attribute__((always_inline)) void move_down(ushorts* even, ushorts* odd, global const ushorts* entering,
                                              global const ushorts* leaving) {
  *even += EVEN_PIXELS(*entering) - EVEN_PIXELS(*leaving);
  *odd += ODD_PIXELS(*entering) - ODD_PIXELS(*leaving);
}

kernel void tuned(global const ushorts* restrict in, global uchar* restrict out, int width, int height,
                  int pitch) {
  const int left = get_global_id(0) * COLUMNS, columns = min(COLUMNS, width - left);
  const long top = get_global_id(1) * ROWS, in_step = pitch / PIXELS;
  const long vectors = (columns + MASK - 1 + PIXELS - 1) / PIXELS;
  in += left / PIXELS;

  // Zeros follow the last vector, because step 2 reads past it.
  ushorts even[COLUMNS / PIXELS + 2], odd[COLUMNS / PIXELS + 2], means;
  for (int v = 0; v <= vectors; ++v) even[v] = odd[v] = 0;
  for (long y = top; y < top + MASK; ++y) {
    for (int v = 0; v < vectors; ++v)
      even[v] += EVEN_PIXELS(in[y * in_step + v]), odd[v] += ODD_PIXELS(in[y * in_step + v]);
  }

  for (ulong y = top; y < min(top + ROWS, (long)height); ++y) {
    global const ushorts* leaving = in + y * in_step;
    global const ushorts* entering = y + 1 < height ? leaving + MASK * in_step : leaving;
    global uchar* to = out + y * width + left;

    ulong v = 0;
    for (; v < columns / PIXELS; ++v) {
      PREFETCH(entering + in_step + v);
      if (!STREAM) PREFETCH(to + width + PIXELS * v);
      make_means(&means, even + v, odd + v);
      if (STREAM) STORE(means, (global ushorts*)to + v);
      if (!STREAM) ((global unaligned*)to)[v] = means;
      move_down(even + v, odd + v, entering + v, leaving + v);
    }

    // The right edge, and the halo beyond it.
    if (PIXELS * v < columns) {
      ushorts last[1];
      make_means(last, even + v, odd + v);
      for (int x = PIXELS * v; x < columns; ++x) to[x] = ((const uchar*)last)[x % PIXELS];
    }
    for (; v < vectors; ++v) move_down(even + v, odd + v, entering + v, leaving + v);
  }
}
