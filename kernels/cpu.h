// What the kernels that are tuned for a CPU share.

// A streaming store skips the read that a CPU otherwise makes of each line it writes.
#if STREAM && __clang_major__ >= 4
#define STORE(value, to) __builtin_nontemporal_store(value, to)
#else
#define STORE(value, to) (*(to) = (value))
#endif

// OpenCL's own prefetch() does nothing on PoCL. This one asks for the L2 cache, and never faults.
#ifdef __x86_64__
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define PREFETCH(address) (void)0
#endif

// Without AVX-512, passing a float16 to a built-in draws a warning about the ABI, and PoCL prints a line for
// it among the results. The built-ins are compiled for the same CPU, so it does not apply.
#if defined(__x86_64__) && __clang_major__ >= 11
#pragma clang diagnostic ignored "-Wpsabi"
#endif

// Each lane of a vector holds its own index.
#define LANES_16 ((uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

// Sixteen floats that may start at any float.
typedef float16 __attribute__((aligned(4))) unaligned16;

// Transposes 16x16 floats in registers. Putting the even elements first and the odd ones last rotates an
// element's 8-bit index right by one bit, so four rounds swap the row's bits with the column's:
//
//   rrrr cccc -> crrr rccc -> ccrr rrcc -> cccr rrrc -> cccc rrrr
__attribute__((always_inline)) void transpose_block(float16 block[16]) {
#pragma unroll
  for (int rotation = 0; rotation < 4; ++rotation) {
    float16 rotated[16];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      rotated[i] = (float16)(block[2 * i].even, block[2 * i + 1].even);
      rotated[i + 8] = (float16)(block[2 * i].odd, block[2 * i + 1].odd);
    }
#pragma unroll
    for (int i = 0; i < 16; ++i) block[i] = rotated[i];
  }
}
