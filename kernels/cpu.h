// What the kernels that are tuned for a CPU share.

// A streaming store skips the read that a CPU otherwise makes of each line it writes.
#if STREAM && __clang_major__ >= 4
#define STORE(value, to) __builtin_nontemporal_store(value, to)
#else
#define STORE(value, to) (*(to) = (value))
#endif

// These compile straight to the CPU's code, so they take all of clang's built-ins and vector widths. Intel's
// runtime names no architecture, but has an extension of its own.
#if defined(__x86_64__) || defined(__aarch64__) || defined(cl_intel_vec_len_hint)
#define IS_NATIVE 1
#else
#define IS_NATIVE 0
#endif

// OpenCL's own prefetch() does nothing on PoCL. These ask for the L2 and the L1 cache, and never fault.
#if IS_NATIVE
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#define PREFETCH_TO_L1(address) __builtin_prefetch((const void*)(size_t)(address), 0, 3)
#else
#define PREFETCH(address) (void)0
#define PREFETCH_TO_L1(address) (void)0
#endif

// Call it for each line of row y, of `lines`. In four rows it fetches the four after them, all side by side,
// since a core draws more from memory in several streams than in one. `row` points into row y.
#define PREFETCH_ROWS_BELOW(row, y, line, lines, pitch)                          \
  PREFETCH((global const uchar*)((row) + (4 - (y) % 4 + (line) % 4) * (pitch)) + \
           64 * (((y) % 4) * (((lines) + 3) / 4) + (line) / 4))

// Without AVX-512, passing a float16 to a built-in draws a warning about the ABI, and PoCL prints a line for
// it among the results. The built-ins are compiled for the same CPU, so it does not apply.
#if defined(__x86_64__) && __clang_major__ >= 11
#pragma clang diagnostic ignored "-Wpsabi"
#endif

// Each lane of a vector holds its own index.
#define LANES_16 ((uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

// Sixteen floats that may start at any float.
typedef float16 __attribute__((aligned(4))) unaligned16;

// The even and the odd floats within each 16 bytes of two vectors, and the even and the odd 16 bytes. AVX2
// and AVX-512 have one instruction for each, which the compiler does not find from swizzles.
#define SHUFFLE __builtin_shufflevector
#define EVEN_FLOATS(a, b) SHUFFLE(a, b, 0, 2, 16, 18, 4, 6, 20, 22, 8, 10, 24, 26, 12, 14, 28, 30)
#define ODD_FLOATS(a, b) SHUFFLE(a, b, 1, 3, 17, 19, 5, 7, 21, 23, 9, 11, 25, 27, 13, 15, 29, 31)
#define EVEN_QUADS(a, b) SHUFFLE(a, b, 0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27)
#define ODD_QUADS(a, b) SHUFFLE(a, b, 4, 5, 6, 7, 12, 13, 14, 15, 20, 21, 22, 23, 28, 29, 30, 31)

// Transposes 16x16 floats in registers. Each round trades one bit of an element's row for one of its column.
__attribute__((always_inline)) void transpose_block(float16 block[16]) {
#pragma unroll
  for (int bit = 1; bit < 16; bit *= 2) {
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      if (i & bit) continue;
      const float16 a = block[i], b = block[i + bit];
      block[i] = bit < 4 ? EVEN_FLOATS(a, b) : EVEN_QUADS(a, b);
      block[i + bit] = bit < 4 ? ODD_FLOATS(a, b) : ODD_QUADS(a, b);
    }
  }
}

typedef float4 __attribute__((aligned(4))) unaligned4;
typedef float8 __attribute__((aligned(4))) unaligned8;

// The even and the odd floats within each half of two vectors of eight.
#define EVEN(a, b) SHUFFLE(a, b, 0, 2, 8, 10, 4, 6, 12, 14)
#define ODD(a, b) SHUFFLE(a, b, 1, 3, 9, 11, 5, 7, 13, 15)

// Transposes the 4x4 floats in the vectors' lower halves, and those in their upper halves.
__attribute__((always_inline)) void transpose_halves(float8 v[4]) {
  const float8 even_01 = EVEN(v[0], v[1]), even_23 = EVEN(v[2], v[3]);
  const float8 odd_01 = ODD(v[0], v[1]), odd_23 = ODD(v[2], v[3]);
  v[0] = EVEN(even_01, even_23);
  v[1] = EVEN(odd_01, odd_23);
  v[2] = ODD(even_01, even_23);
  v[3] = ODD(odd_01, odd_23);
}

// Four columns of eight rows. The loads put rows i and i + 4 into one vector, which saves a round of
// shuffles.
__attribute__((always_inline)) void load_columns(global const float* from, long pitch, float8 columns[4]) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    columns[i] = (float8)(*(global const unaligned4*)(from + i * pitch),
                          *(global const unaligned4*)(from + (i + 4) * pitch));
  }
  transpose_halves(columns);
}
