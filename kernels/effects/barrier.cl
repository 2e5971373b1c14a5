// A chain of integer steps, with or without a barrier after every STEPS of them. The work-items share nothing
// and have equal work, so this is the least that a barrier costs.

#ifndef STEPS
#define STEPS 4
#define HAS_BARRIERS 1
#define ROUND_STEPS 32
#define ROUNDS 1  // on a CPU, where a loop would keep only the chain without barriers from being vectorised
#define PERIOD 1024  // of the results
#define MIXER 0x9e3779b1U
#endif

kernel void chain(global uint* out) {
  uint x = get_global_id(0) % PERIOD;
  for (int round = 0; round < ROUNDS; ++round) {
#pragma unroll
    for (int step = 1; step <= ROUND_STEPS; ++step) {
      x = (x ^ (x >> 15)) + MIXER;
      if (HAS_BARRIERS && step % STEPS == 0) barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = x;
}
