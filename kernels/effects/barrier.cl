// The same chain of integer steps, with or without a barrier after every STEPS of them. The work-items share
// nothing and have equal work, so this is the least that a barrier costs.

#ifndef STEPS
#define STEPS 4
#define PERIOD 1024  // of the results
#define MIXER 0x9e3779b1U
#endif

uint some_work(uint x) {
#pragma unroll
  for (int step = 0; step < STEPS; ++step) x = (x ^ (x >> 15)) * MIXER;
  return x;
}

kernel void without(global uint* out, int rounds) {
  uint x = get_global_id(0) % PERIOD;
  for (int round = 0; round < rounds; ++round) x = some_work(x);
  out[get_global_id(0)] = x;
}

kernel void with(global uint* out, int rounds) {
  uint x = get_global_id(0) % PERIOD;
  for (int round = 0; round < rounds; ++round) {
    x = some_work(x);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = x;
}
