// The same 2-D copy twice. Only the dimension of the launch that runs along a row differs.

kernel void rows_along_0(global const float* in, global float* out, int width, int height) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[y * width + x] = in[y * width + x];
}

kernel void rows_along_1(global const float* in, global float* out, int width, int height) {
  const size_t x = get_global_id(1), y = get_global_id(0);
  if (x < width && y < height) out[y * width + x] = in[y * width + x];
}
