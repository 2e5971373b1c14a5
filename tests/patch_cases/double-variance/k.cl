kernel void variance(global const float* in, global float* out) {
  int i = get_global_id(0);
  double s = 0, q = 0;  // double on purpose: q/n - mean^2 cancels
  for (int k = 0; k < 16; ++k) {
    double v = in[i + k];
    s += v;
    q += v * v;
  }
  out[i] = sqrt(q / 16 - (s / 16) * (s / 16));
}
