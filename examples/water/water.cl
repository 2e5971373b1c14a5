typedef struct {
  float u, v, h, bed;
} Cell;

kernel void shallow_step(global const Cell* in, global const float* wind, global const int* mask,
                         global float* height, global float* speed, int w, int h) {
  const int y = get_global_id(0) + 1;
  const int x = get_global_id(1) + 1;
  if (x >= w - 1 || y >= h - 1) return;
  const int i = y * w + x;
  const float du = in[i + 1].u - in[i - 1].u;
  const float dv = in[i + w].v - in[i - w].v;
  const float depth = in[i].h - in[i].bed;
  const float push = wind[i] * 0.01;
  height[i] = mask[i] % 3 ? depth - 0.5 * (du + dv) : depth;
  speed[i] = sqrt(pow(du, 2.0f) + pow(dv, 2.0f)) + push;
}
