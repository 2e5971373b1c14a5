// Asks for a line to be brought into a GPU's second-level cache, which takes no register and no waiting.
// OpenCL's own prefetch() gains nothing on an H100.

#ifndef HAS_PTX
#define HAS_PTX 0
#endif

__attribute__((always_inline)) void fetch_line(global const float* at) {
#if HAS_PTX
  __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(at));
#endif
}
