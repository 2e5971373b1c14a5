// The tuned transposes for a GPU. Both use a large padded tile and issue all of a work-item's loads
// before they use the first. Consecutive groups go down the input, which is along the output's rows, so
// that memory sees long runs of writes. Past an edge, a load repeats the edge's element.

#ifndef TILE_X
#define TILE_X 64
#define TILE_Y 64
#define GROUP 512  // a multiple of TILE_X and of TILE_Y
#endif
#define TUNED kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

// For a width that is a multiple of 4 and a height that is a multiple of 8: 16 bytes an access.
TUNED aligned(global const float4* restrict in, global float4* restrict out, int width, int height) {
  local float tile[TILE_Y][TILE_X + 1];
  const uint tiles_down = (height + TILE_Y - 1) / TILE_Y;
  const uint left = (uint)get_group_id(0) / tiles_down * TILE_X;
  const uint top = (uint)get_group_id(0) % tiles_down * TILE_Y;
  enum { kEach = TILE_X * TILE_Y / 4 / GROUP };

  float4 loaded[kEach];
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    const uint lane = get_local_id(0) + k * GROUP, x = lane % (TILE_X / 4) * 4, y = lane / (TILE_X / 4);
    loaded[k] = in[(size_t)min(top + y, height - 1U) * (width / 4) + min(left + x, width - 1U) / 4];
  }
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    const uint lane = get_local_id(0) + k * GROUP, x = lane % (TILE_X / 4) * 4, y = lane / (TILE_X / 4);
    vstore4(loaded[k], 0, &tile[y][x]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    const uint lane = get_local_id(0) + k * GROUP, y = lane % (TILE_Y / 4) * 4, x = lane / (TILE_Y / 4);
    if (left + x >= width || top + y >= height) continue;
    out[(size_t)(left + x) * (height / 4) + (top + y) / 4] =
        (float4)(tile[y][x], tile[y + 1][x], tile[y + 2][x], tile[y + 3][x]);
  }
}

// For any size. Each output row's run is moved back to start on a 32-byte boundary, so that no two
// groups write parts of one sector. The tile has ALIGN more rows to allow for it.
#define ALIGN 8
#define ROW_STEP (GROUP / TILE_X)
#define LOADS ((TILE_Y + ALIGN + ROW_STEP - 1) / ROW_STEP)

TUNED shifted(global const float* restrict in, global float* restrict out, int width, int height) {
  local float tile[LOADS * ROW_STEP][TILE_X + 1];
  const uint tiles_down = (height + ALIGN + TILE_Y - 1) / TILE_Y;
  const int left = (uint)get_group_id(0) / tiles_down * TILE_X;
  const int top = (uint)get_group_id(0) % tiles_down * TILE_Y - ALIGN;
  const uint lane = get_local_id(0);

  float loaded[LOADS];
  const int column = min(left + (int)(lane % TILE_X), width - 1);
#pragma unroll
  for (int k = 0; k < LOADS; ++k) {
    const int row = clamp(top + (int)(lane / TILE_X) + k * ROW_STEP, 0, height - 1);
    loaded[k] = in[(long)row * width + column];
  }
#pragma unroll
  for (int k = 0; k < LOADS; ++k) tile[lane / TILE_X + k * ROW_STEP][lane % TILE_X] = loaded[k];
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int k = 0; k < TILE_X * TILE_Y / GROUP; ++k) {
    const int x = lane / TILE_Y + k * (GROUP / TILE_Y);
    const long row_start = (long)(left + x) * height;
    const int y = lane % TILE_Y + ALIGN - (row_start & (ALIGN - 1));
    if (left + x < width && (uint)(top + y) < height) out[row_start + top + y] = tile[y][x];
  }
}
