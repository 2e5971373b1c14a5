kernel void likelihood(global const float* in, global float* out) {
  int i = get_global_id(0);
  float p = in[i], t = p * 1e-37f;
  out[i] = p + t * t * p + (t * 0.01f) * p + (t * 0.03f) * (p + 1);
}
// The same program, so the same build options.
kernel void rescale(global const float* in, global float* out) {
  out[get_global_id(0)] = 1e30f * in[get_global_id(0)];
}
