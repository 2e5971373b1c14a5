inline uint mix32(uint x) {
  x ^= x >> 16; x *= 0x7feb352du;
  x ^= x >> 15; x *= 0x846ca68bu;
  return x ^ (x >> 16);
}

#define AT(path, step) ((path) * steps + (step))  // slow

__kernel void simulate(__global const float* spot, __global float* paths, int n_paths, int steps, float up, float down) {
  int p = get_global_id(0);
  if (p >= n_paths) return;
  float s = spot[p];
  uint state = mix32(p + 1);
  for (int t = 0; t < steps; t++) {
    state = state * 1664525u + 1013904223u;
    s *= (state >> 31) ? up : down;
    paths[AT(p, t)] = s;  // slow
  }
}

__kernel void asian_call(__global const float* paths, __global float* payoff, int n_paths, int steps, float strike) {
  int p = get_global_id(0);
  if (p >= n_paths) return;
  float sum = 0.0f;
  for (int t = 0; t < steps; t++)
    sum += paths[AT(p, t)];  // slow
  payoff[p] = fmax(sum / steps - strike, 0.0f);
}

#define AT_v2(path, step) ((step) * n_paths + (path))

__kernel void simulate_v2(__global const float* spot, __global float* paths, int n_paths, int steps, float up, float down) {
  int p = get_global_id(0);
  if (p >= n_paths) return;
  float s = spot[p];
  uint state = mix32(p + 1);
  for (int t = 0; t < steps; t++) {
    state = state * 1664525u + 1013904223u;
    s *= (state >> 31) ? up : down;
    paths[AT_v2(p, t)] = s;
  }
}

__kernel void asian_call_v2(__global const float* paths, __global float* payoff, int n_paths, int steps, float strike) {
  int p = get_global_id(0);
  if (p >= n_paths) return;
  float sum = 0.0f;
  for (int t = 0; t < steps; t++)
    sum += paths[AT_v2(p, t)];
  payoff[p] = fmax(sum / steps - strike, 0.0f);
}
