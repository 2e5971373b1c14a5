#define FACES 6

uint roll(uint* state) {
  *state = *state * 1664525u + 1013904223u;
  return mul_hi(*state, (uint)FACES);
}

kernel void count_indexed(global const uint* seeds, global uint* counts, int rolls) {
  uint state = seeds[get_global_id(0)];
  uint seen[FACES] = {0};  // slow
  for (int r = 0; r < rolls; ++r) {
    seen[roll(&state)]++;  // slow
  }
  for (int f = 0; f < FACES; ++f) counts[f * get_global_size(0) + get_global_id(0)] = seen[f];
}

kernel void count_compared(global const uint* seeds, global uint* counts, int rolls) {
  uint state = seeds[get_global_id(0)];
  uint seen[FACES] = {0};
  for (int r = 0; r < rolls; ++r) {
    const uint face = roll(&state);
#pragma unroll
    for (uint f = 0; f < FACES; ++f) seen[f] += face == f;
  }
  for (int f = 0; f < FACES; ++f) counts[f * get_global_size(0) + get_global_id(0)] = seen[f];
}
