#define BINS 8
#define WINDOW 9

__kernel void orientation_peak(__global const uchar* bins, __global const float* mag, __global float* peak, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  const int pitch = w + WINDOW - 1;
  float hist[BINS] = {0.0f};  // slow
  for (int dy = 0; dy < WINDOW; dy++) {
    for (int dx = 0; dx < WINDOW; dx++) {
      int at = (y + dy) * pitch + x + dx;
      int bin = bins[at] & (BINS - 1);
      float m = mag[at];
      hist[bin] += m;  // slow
    }
  }
  float top = 0.0f;
  for (int b = 0; b < BINS; b++) top = fmax(top, hist[b]);
  peak[y * w + x] = top;
}

__kernel void orientation_peak_v2(__global const uchar* bins, __global const float* mag, __global float* peak, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  const int pitch = w + WINDOW - 1;
  float hist[BINS] = {0.0f};
  for (int dy = 0; dy < WINDOW; dy++) {
    for (int dx = 0; dx < WINDOW; dx++) {
      int at = (y + dy) * pitch + x + dx;
      int bin = bins[at] & (BINS - 1);
      float m = mag[at];
#pragma unroll
      for (int b = 0; b < BINS; b++) hist[b] += b == bin ? m : 0.0f;
    }
  }
  float top = 0.0f;
  for (int b = 0; b < BINS; b++) top = fmax(top, hist[b]);
  peak[y * w + x] = top;
}
