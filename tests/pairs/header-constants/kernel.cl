#include "gauss.h"

__kernel void density(__global const float* samples, __global float* pdf, const int n_samples,
                      const int n_points, const float inv_h) {
  const int p = get_global_id(0);
  if (p >= n_points) return;
  const float x = (float)p / n_points;
  float acc = 0;
  for (int s = 0; s < n_samples; ++s) acc += gauss((x - samples[s]) * inv_h);  // slow
  pdf[p] = acc * inv_h / n_samples;
}
