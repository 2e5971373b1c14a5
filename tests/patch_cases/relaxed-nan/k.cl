kernel void nanmean(global const float* in, global float* out, int n) {
  int i = get_global_id(0);
  float s = 0, c = 0;
  for (int k = 0; k < n; ++k) {
    float v = in[i * n + k];
    if (v == v) {
      s += v;
      c += 1;
    }  // NaN marks a missing reading
  }
  out[i] = s / c;
}
