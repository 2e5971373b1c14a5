// Grey-scale dilation. The source has a border of side - 1 pixels.

__kernel void dilate(__global const float* src, __global float* dst, int cols, int rows, int side) {  // slow
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= cols || y >= rows) return;
  float best = 0.f;
  for (int dy = 0; dy < side; dy++)                                   // slow
    for (int dx = 0; dx < side; dx++)                                 // slow
      best = fmax(best, src[(y + dy) * (cols + side - 1) + x + dx]);  // slow
  dst[y * cols + x] = best;
}

__kernel void dilate_known(__global const float* src, __global float* dst, int cols, int rows) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= cols || y >= rows) return;
  float best = 0.f;
  for (int dy = 0; dy < SIDE; dy++)
    for (int dx = 0; dx < SIDE; dx++) best = fmax(best, src[(y + dy) * (cols + SIDE - 1) + x + dx]);
  dst[y * cols + x] = best;
}
