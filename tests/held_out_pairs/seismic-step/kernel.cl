typedef struct { int nx, nz; } Grid;

inline float sample(__global const float* field, Grid g, int z, int x) {
  return field[clamp(z, 0, g.nz - 1) * g.nx + clamp(x, 0, g.nx - 1)];  // slow
}

__kernel void wave(__global const float* cur, __global const float* prev, __global const float* vel,
                   __global float* next, int nx, int nz) {
  const int z = get_global_id(0), x = get_global_id(1);  // slow
  if (z >= nz || x >= nx) return;
  const Grid g = {nx, nz};
  const float c = sample(cur, g, z, x);  // slow
  float lap = sample(cur, g, z - 1, x) + sample(cur, g, z + 1, x);  // slow
  lap += sample(cur, g, z, x - 1) + sample(cur, g, z, x + 1) - 4.0f * c;  // slow
  const float v = sample(vel, g, z, x);  // slow
  next[z * nx + x] = 2.0f * c - sample(prev, g, z, x) + v * v * lap;  // slow
}

__kernel void wave_v2(__global const float* cur, __global const float* prev, __global const float* vel,
                   __global float* next, int nx, int nz) {
  const int z = get_global_id(1), x = get_global_id(0);
  if (z >= nz || x >= nx) return;
  const Grid g = {nx, nz};
  const float c = sample(cur, g, z, x);
  float lap = sample(cur, g, z - 1, x) + sample(cur, g, z + 1, x);
  lap += sample(cur, g, z, x - 1) + sample(cur, g, z, x + 1) - 4.0f * c;
  const float v = sample(vel, g, z, x);
  next[z * nx + x] = 2.0f * c - sample(prev, g, z, x) + v * v * lap;
}
