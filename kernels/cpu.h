// What the kernels that are tuned for a CPU share.

// A streaming store skips the read that a CPU otherwise makes of each line it writes.
#if STREAM && __clang_major__ >= 4
#define STORE(value, to) __builtin_nontemporal_store(value, to)
#else
#define STORE(value, to) (*(to) = (value))
#endif

// OpenCL's own prefetch() does nothing on PoCL. This one asks for the second-level cache, and never faults.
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

#define LANES_16 ((uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

typedef float16 __attribute__((aligned(4))) unaligned16;

// Transposes a block. Dealing even and odd elements apart rotates an element's index by one bit. Four
// rotations swap the row's four bits with the column's.
__attribute__((always_inline)) void turn(float16 block[16]) {
#pragma unroll
  for (int rotation = 0; rotation < 4; ++rotation) {
    float16 dealt[16];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      dealt[i] = (float16)(block[2 * i].even, block[2 * i + 1].even);
      dealt[i + 8] = (float16)(block[2 * i].odd, block[2 * i + 1].odd);
    }
#pragma unroll
    for (int i = 0; i < 16; ++i) block[i] = dealt[i];
  }
}
