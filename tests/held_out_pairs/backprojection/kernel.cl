__kernel void backproject(__global const float* sino, __global const float2* trig,  // slow
                          __global float* slice, int w, int h, int views, int detectors) {  // slow
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  const float fx = x - 0.5f * w, fy = y - 0.5f * h;
  const int pixel = y * w + x;
  slice[pixel] = 0.0f;  // slow
  for (int v = 0; v < views; v++) {
    float2 cs = trig[v];  // slow
    int bin = (int)fma(fx, cs.x, fma(fy, cs.y, 0.5f * detectors));
    slice[pixel] += sino[v * detectors + bin];  // slow
  }
}

__kernel void backproject_v2(__global const float* restrict sino, __global const float2* restrict trig,
                          __global float* restrict slice, int w, int h, int views, int detectors) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  const float fx = x - 0.5f * w, fy = y - 0.5f * h;
  const int pixel = y * w + x;
  slice[pixel] = 0.0f;
  for (int v = 0; v < views; v++) {
    float2 cs = trig[v];
    int bin = (int)fma(fx, cs.x, fma(fy, cs.y, 0.5f * detectors));
    slice[pixel] += sino[v * detectors + bin];
  }
}
