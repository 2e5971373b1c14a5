// An 8-bit box blur, rounded to nearest, one step at a time. The layout is that of box_blur.cl.
//
//   1. naive                     every tap from global memory
//   2. divide_once, divide_each  step 1 in floats, with a division per pixel or per tap
//   3. edge_loops                a tile whose halo the work-items on the group's edges load
//   4. cooperative               a tile that all work-items load alike
//
// The tuned kernels follow in box_blur_u8_gpu.cl and box_blur_u8_cpu.cl.

#ifndef RADIUS
#define RADIUS 3
#define GROUP_X 16
#define GROUP_Y 16
#define CELL uchar  // of the tile
#define TILE_PITCH 22
#endif
#if TILE_PITCH < GROUP_X + 2 * RADIUS
#error "a row of the tile must hold the group's width and the halo"
#endif
#define MASK (2 * RADIUS + 1)
#define TAPS (MASK * MASK)
#define TILE_X (GROUP_X + 2 * RADIUS)
#define TILE_Y (GROUP_Y + 2 * RADIUS)

// Runs `statement` for every tap (i, j).
#define EACH_TAP(statement) \
  _Pragma("unroll") for (int j = 0; j < MASK; ++j) _Pragma("unroll") for (int i = 0; i < MASK; ++i) statement

// 1.
kernel void naive(global const uchar* in, global uchar* out, int width, int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  uint sum = 0;
  EACH_TAP(sum += in[(y + j) * pitch + x + i]);
  out[y * width + x] = (sum + TAPS / 2) / TAPS;
}

// 2. The same in floats, which are exact enough to round every mean rightly. `taps` is an argument, so that
// a division by it stays a division.
kernel void divide_once(global const uchar* in, global uchar* out, float taps, int width, int height,
                        int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0;
  EACH_TAP(sum += in[(y + j) * pitch + x + i]);
  out[y * width + x] = sum / taps + 0.5f;
}

kernel void divide_each(global const uchar* in, global uchar* out, float taps, int width, int height,
                        int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float mean = 0;
  EACH_TAP(mean += in[(y + j) * pitch + x + i] / taps);
  out[y * width + x] = mean + 0.5f;
}

// Groups that overhang the image repeat its last row and column.
uchar tile_input(global const uchar* in, int x, int y, int height, int pitch) {
  return in[(long)min((int)get_group_id(1) * GROUP_Y + y, height + MASK - 2) * pitch +
            min((int)get_group_id(0) * GROUP_X + x, pitch - 1)];
}

void mean_from_tile(local CELL tile[TILE_Y][TILE_PITCH], global uchar* out, int width, int height) {
  barrier(CLK_LOCAL_MEM_FENCE);
  const size_t x = get_global_id(0), y = get_global_id(1);
  uint sum = 0;
  EACH_TAP(sum += tile[get_local_id(1) + j][get_local_id(0) + i]);
  if (x < width && y < height) out[y * width + x] = (sum + TAPS / 2) / TAPS;
}

// 3. Work-items on the group's edges load the halo in loops, while the others wait.
kernel void edge_loops(global const uchar* in, global uchar* out, int width, int height, int pitch) {
  local CELL tile[TILE_Y][TILE_PITCH];
  const int lx = get_local_id(0), ly = get_local_id(1);
  const int first_x = lx == 0 ? 0 : lx + RADIUS, last_x = lx == GROUP_X - 1 ? TILE_X - 1 : lx + RADIUS;
  const int first_y = ly == 0 ? 0 : ly + RADIUS, last_y = ly == GROUP_Y - 1 ? TILE_Y - 1 : ly + RADIUS;
  for (int y = first_y; y <= last_y; ++y) {
    for (int x = first_x; x <= last_x; ++x) tile[y][x] = tile_input(in, x, y, height, pitch);
  }
  mean_from_tile(tile, out, width, height);
}

// 4. All load an equal share. CELL and TILE_PITCH widen and pad the tile, the usual fixes for bank
// conflicts. At the default sizes it has none to fix.
kernel void cooperative(global const uchar* in, global uchar* out, int width, int height, int pitch) {
  local CELL tile[TILE_Y][TILE_PITCH];
  for (int k = get_local_id(1) * GROUP_X + get_local_id(0); k < TILE_X * TILE_Y; k += GROUP_X * GROUP_Y) {
    tile[k / TILE_X][k % TILE_X] = tile_input(in, k % TILE_X, k / TILE_X, height, pitch);
  }
  mean_from_tile(tile, out, width, height);
}
