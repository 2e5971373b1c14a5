// The fastest that the device multiplies and adds other types than float, as fma_chains in ceiling.cl does.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#ifndef NUMBER
#define NUMBER int
#define NUMBERS int  // a vector of them
#define INTS int     // a vector of as many
#define CHAINS 12
#define SEEDS 256
#define UNROLLED_STEPS 32  // `steps` is a multiple of it
#endif
#define STREAM 0
#include "../cpu.h"

#define JOINED(a, b) a##b
#define CONVERT(type) JOINED(convert_, type)

kernel void chains(global INTS* out, int whole_factor, int whole_term, int steps) {
  const NUMBER factor = whole_factor, term = whole_term;
  NUMBERS chain[CHAINS];
#pragma unroll
  for (int c = 0; c < CHAINS; ++c) chain[c] = (NUMBER)((int)get_global_id(0) % SEEDS + c);
  for (int step = 0; step < steps; step += UNROLLED_STEPS) {
#pragma unroll
    for (int k = 0; k < UNROLLED_STEPS * CHAINS; ++k) chain[k % CHAINS] = chain[k % CHAINS] * factor + term;
  }
  INTS sum = 0;
#pragma unroll
  for (int c = 0; c < CHAINS; ++c) sum += CONVERT(INTS)(chain[c]);
  out[get_global_id(0)] = sum;
}
