kernel void columns(global const float* in, global float* out, int rows) {
  local float tile[64][1024];
  int x = get_local_id(0), base = get_group_id(0) * 65536;
  if (rows == 64) {
    for (int k = 0; k < 16; ++k)
      for (int y = 0; y < 64; ++y) tile[y][x * 16 + k] = in[x * 1024 + k * 64 + y];
  } else {  // a short tile: copy what there is, flat
    local float* flat = &tile[0][0];
    for (int k = x; k < rows * 1024; k += 64) flat[k] = in[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float s = 0;
  for (int k = 0; k < 1024; ++k) s += tile[x % rows][k];
  out[get_global_id(0)] = s;
}
