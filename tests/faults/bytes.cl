// Transposes bytes and scales them by a third.
kernel void subject(global const uchar* in, global uchar* out, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  out[x * height + y] = convert_uchar_rte(in[y * width + x] / 3.0f);
}
