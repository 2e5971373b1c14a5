// A 3x3 box blur. The input has a border of one pixel.

kernel void blur_plain(global const float* in, global float* out, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = 0; dy < 3; ++dy) {
    for (int dx = 0; dx < 3; ++dx) sum += in[(y + dy) * (width + 2) + x + dx];
  }
  out[y * width + x] = sum * (1.0f / 9);
}

kernel void blur_tiled(global const float* in, global float* out, int width, int height) {
  local float tile[TILE + 2][TILE + 2];
  const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  const int x = get_local_id(0), y = get_local_id(1);
  for (int row = y; row < TILE + 2 && top + row < height + 2; row += TILE) {
    for (int column = x; column < TILE + 2 && left + column < width + 2; column += TILE) {
      tile[row][column] = in[(top + row) * (width + 2) + left + column];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (left + x >= width || top + y >= height) return;
  float sum = 0;
  for (int dy = 0; dy < 3; ++dy) {
    for (int dx = 0; dx < 3; ++dx) sum += tile[y + dy][x + dx];
  }
  out[(top + y) * width + left + x] = sum * (1.0f / 9);
}
