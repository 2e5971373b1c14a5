// The tuned transposes for a GPU. They add to `several` of transpose.cl:
//
//   1. A larger tile. A work-item issues all its loads before it uses the first. Past an edge a load
//      repeats the edge's element, so that no load needs a branch.
//   2. Consecutive groups go down the input, which is along the output's rows, so that memory sees long
//      runs of writes. After PANEL tiles they move right, while the lines that neighbours share are in cache.
//   3. aligned  16 bytes per access, where the size allows it
//   4. shifted  for any other size: writes that start on a sector boundary

#ifndef TILE_X
#define TILE_X 64
#define TILE_Y 64
#define GROUP 512
#define PANEL 1024
#endif
#ifndef SECTOR
#define SECTOR 8  // floats in a 32-byte sector
#endif
#if GROUP % TILE_X != 0 || GROUP % TILE_Y != 0
#error "a group must cover whole rows and whole columns of the tile"
#endif
#if (TILE_X * TILE_Y) % (4 * GROUP) != 0
#error "the tile must hold a whole number of float4s per work-item"
#endif

// 2. The first column and row of this group's tile.
uint2 corner_of_tile(uint columns, uint rows) {
  const uint across = (columns + TILE_X - 1) / TILE_X, down = (rows + TILE_Y - 1) / TILE_Y;
  const uint above = (uint)get_group_id(0) / (PANEL * across) * PANEL, panel = min((uint)PANEL, down - above);
  const uint within = get_group_id(0) - above * across;
  return (uint2)((within / panel) * TILE_X, (above + within % panel) * TILE_Y);
}

#define TUNED kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

// 3. For a width that is a multiple of 4 and a height that is a multiple of SECTOR.
TUNED aligned(global const float4* restrict in, global float4* restrict out, int width, int height) {
  local float tile[TILE_Y][TILE_X + 1];
  const uint2 corner = corner_of_tile(width, height);
  const uint left = corner.x, top = corner.y;
  enum { kEach = TILE_X * TILE_Y / 4 / GROUP };  // float4s per work-item

  // The tile's float4s are numbered along its rows for the loads, and down its columns for the stores.
  float4 loaded[kEach];
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    const uint index = get_local_id(0) + k * GROUP;
    const uint x = (index % (TILE_X / 4)) * 4, y = index / (TILE_X / 4);
    loaded[k] = in[(size_t)min(top + y, height - 1U) * (width / 4) + min(left + x, width - 1U) / 4];
  }
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    const uint index = get_local_id(0) + k * GROUP;
    const uint x = (index % (TILE_X / 4)) * 4, y = index / (TILE_X / 4);
    vstore4(loaded[k], 0, &tile[y][x]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    const uint index = get_local_id(0) + k * GROUP;
    const uint y = (index % (TILE_Y / 4)) * 4, x = index / (TILE_Y / 4);
    if (left + x >= width || top + y >= height) continue;
    out[(size_t)(left + x) * (height / 4) + (top + y) / 4] =
        (float4)(tile[y][x], tile[y + 1][x], tile[y + 2][x], tile[y + 3][x]);
  }
}

// 4. A group's run of each output row is moved back to a sector boundary, so that no two groups write
// parts of one sector. The tile starts SECTOR input rows early to allow for it.
//
//   sectors of an output row   |.......|.......|.......|.......|
//   a tile's own run                 [---------------)
//   the run that it writes     [---------------)
#define ROW_STEP (GROUP / TILE_X)  // rows of the tile that a group loads at once
#define LOADS ((TILE_Y + SECTOR + ROW_STEP - 1) / ROW_STEP)

TUNED shifted(global const float* restrict in, global float* restrict out, int width, int height) {
  local float tile[LOADS * ROW_STEP][TILE_X + 1];
  const uint2 corner = corner_of_tile(width, height + SECTOR);
  const int left = corner.x, top = corner.y - SECTOR;
  const uint local_id = get_local_id(0);

  float loaded[LOADS];
  const int column = min(left + (int)(local_id % TILE_X), width - 1);
#pragma unroll
  for (int k = 0; k < LOADS; ++k) {
    const int row = clamp(top + (int)(local_id / TILE_X) + k * ROW_STEP, 0, height - 1);
    loaded[k] = in[(long)row * width + column];
  }
#pragma unroll
  for (int k = 0; k < LOADS; ++k) tile[local_id / TILE_X + k * ROW_STEP][local_id % TILE_X] = loaded[k];
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int k = 0; k < TILE_X * TILE_Y / GROUP; ++k) {
    const int x = local_id / TILE_Y + k * (GROUP / TILE_Y);
    const long row_start = (long)(left + x) * height;
    const int y = local_id % TILE_Y + SECTOR - (row_start & (SECTOR - 1));
    // As an unsigned number, a row above the first is out of range too.
    if (left + x < width && (uint)(top + y) < height) out[row_start + top + y] = tile[y][x];
  }
}
