#include "util.h"
kernel void shade(global const float* in, global float* out) {
  int i = get_global_id(0);
  float v = in[i];
  v = ratio(v + 1, v + 2);
  v = ratio(v + 3, v + 2);
  v = ratio(v + 1, v + 4);
  v = ratio(v + 5, v + 2);
  v = ratio(v + 3, v + 7);
  v = ratio(v + 1, v + 6);
  out[i] = v;
}
