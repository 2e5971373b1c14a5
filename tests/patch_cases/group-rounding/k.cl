// The host launches exactly N work-items, and N is always a multiple of 4.
kernel void twice(global const float* in, global float* out) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
