typedef struct { float v, w; } Cell;

inline Cell derivative(Cell c, float current) {
  Cell d;
  d.v = c.v - 0.33333333 * c.v * c.v * c.v - c.w + current;  // slow
  d.w = 0.08 * (c.v + 0.7 - 0.8 * c.w);  // slow
  return d;
}

__kernel void integrate(__global const Cell* cells, __global const float* drive, __global Cell* out, int n, int steps, float dt) {
  int i = get_global_id(0);
  if (i >= n) return;
  Cell c = cells[i];
  const float current = drive[i];
  for (int s = 0; s < steps; s++) {
    Cell d = derivative(c, current);  // slow
    c.v += dt * d.v;
    c.w += dt * d.w;
  }
  out[i] = c;
}

inline Cell derivative_v2(Cell c, float current) {
  Cell d;
  d.v = c.v - 0.33333333f * c.v * c.v * c.v - c.w + current;
  d.w = 0.08f * (c.v + 0.7f - 0.8f * c.w);
  return d;
}

__kernel void integrate_v2(__global const Cell* cells, __global const float* drive, __global Cell* out, int n, int steps, float dt) {
  int i = get_global_id(0);
  if (i >= n) return;
  Cell c = cells[i];
  const float current = drive[i];
  for (int s = 0; s < steps; s++) {
    Cell d = derivative_v2(c, current);
    c.v += dt * d.v;
    c.w += dt * d.w;
  }
  out[i] = c;
}
