kernel void springs(global float2* state, int n, int steps) {
  int i = get_global_id(0);
  if (i >= n) return;
  float2 s = state[i];
  while (steps--) {
    float force = -3.7 * s.x - 0.21 * s.y;  // slow
    s.y += 0.01 * force;                    // slow
    s.x += 0.01 * s.y;                      // slow
  }
  state[i] = s;
}

kernel void springs_f(global float2* state, int n, int steps) {
  int i = get_global_id(0);
  if (i >= n) return;
  float2 s = state[i];
  while (steps--) {
    float force = -3.7f * s.x - 0.21f * s.y;
    s.y += 0.01f * force;
    s.x += 0.01f * s.y;
  }
  state[i] = s;
}
