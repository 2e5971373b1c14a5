// Adds each pixel to those above and below it. A group takes two strips of 4x4 through one tile.
kernel void subject(global const float* in, global float* out, int width, int height) {
  local float tile[6 * 4];
  const int x = get_global_id(0), column = get_local_id(0), row = get_local_id(1);
  for (int strip = 0; strip < 2; ++strip) {
    const int y = get_group_id(1) * 8 + strip * 4 + row;
    tile[(row + 1) * 4 + column] = in[(y + 1) * width + x];
    if (row == 0) tile[column] = in[y * width + x];
    if (row == 3) tile[20 + column] = in[(y + 2) * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    const int at = row * 4 + column;
    if (y < height) out[y * width + x] = tile[at] + tile[at + 4] + tile[at + 8];
    barrier(CLK_LOCAL_MEM_FENCE);  // before the tile is used again
  }
}
