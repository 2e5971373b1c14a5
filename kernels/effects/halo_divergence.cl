// One tile and one computation, with three ways to load the tile's halo. The computation is nine taps,
// RADIUS apart, so that its cost does not grow with the halo.
//
//   <-RADIUS-><---GROUP_X---><-RADIUS->
//   +---------------------------------+
//   |             side 0              |
//   +---------+-------------+---------+
//   | side 2  |  interior   | side 3  |   GROUP_Y rows, one element per work-item in the interior
//   +---------+-------------+---------+
//   |             side 1              |
//   +---------------------------------+

#ifndef RADIUS
#define RADIUS 3
#define GROUP_X 16
#define GROUP_Y 16
#endif
#if RADIUS < 1
#error "a halo needs a RADIUS of 1 or more"
#endif
#define TILE_X (GROUP_X + 2 * RADIUS)
#define TILE_Y (GROUP_Y + 2 * RADIUS)

// Loads tile[y][x]. Groups that overhang the image repeat its last row and column.
#define LOAD(x, y)                                                                                   \
  tile[y][x] = in[(long)min((int)get_group_id(1) * GROUP_Y + (y), height + 2 * RADIUS - 1) * pitch + \
                  min((int)get_group_id(0) * GROUP_X + (x), width + 2 * RADIUS - 1)]

// Unrolled, the loaders would differ in registers and so in occupancy too.
#define LOOP _Pragma("unroll 1") for

void sum_from_tile(local float tile[TILE_Y][TILE_X], global float* out, int width, int height) {
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
#pragma unroll
  for (int tap = 0; tap < 9; ++tap)
    sum += tile[get_local_id(1) + (tap / 3) * RADIUS][get_local_id(0) + (tap % 3) * RADIUS];
  if (get_global_id(0) < width && get_global_id(1) < height)
    out[get_global_id(1) * width + get_global_id(0)] = sum;
}

// Work-items on an edge load the halo beside them, and those in a corner a whole square of it, while
// the rest wait.
kernel void edge_loops(global const float* in, global float* out, int width, int height, int pitch) {
  local float tile[TILE_Y][TILE_X];
  const int lx = get_local_id(0), ly = get_local_id(1);
  LOOP (int y = (ly == 0 ? 0 : ly + RADIUS); y < (ly == GROUP_Y - 1 ? TILE_Y : ly + RADIUS + 1); ++y) {
    LOOP (int x = (lx == 0 ? 0 : lx + RADIUS); x < (lx == GROUP_X - 1 ? TILE_X : lx + RADIUS + 1); ++x)
      LOAD(x, y);
  }
  sum_from_tile(tile, out, width, height);
}

// The first four rows of work-items load one side of the halo each.
kernel void row_switch(global const float* in, global float* out, int width, int height, int pitch) {
  local float tile[TILE_Y][TILE_X];
  const int lx = get_local_id(0), ly = get_local_id(1);
  LOAD(lx + RADIUS, ly + RADIUS);
  LOOP (int side = ly; side < 4; side += GROUP_Y) {
    switch (side) {
      case 0:
        LOOP (int i = lx; i < RADIUS * TILE_X; i += GROUP_X) LOAD(i % TILE_X, i / TILE_X);
        break;
      case 1:
        LOOP (int i = lx; i < RADIUS * TILE_X; i += GROUP_X) LOAD(i % TILE_X, RADIUS + GROUP_Y + i / TILE_X);
        break;
      case 2:
        LOOP (int i = lx; i < RADIUS * GROUP_Y; i += GROUP_X) LOAD(i % RADIUS, RADIUS + i / RADIUS);
        break;
      default:
        LOOP (int i = lx; i < RADIUS * GROUP_Y; i += GROUP_X)
          LOAD(RADIUS + GROUP_X + i % RADIUS, RADIUS + i / RADIUS);
    }
  }
  sum_from_tile(tile, out, width, height);
}

// The tile is one flat list, distributed evenly among the work-items.
kernel void cooperative(global const float* in, global float* out, int width, int height, int pitch) {
  local float tile[TILE_Y][TILE_X];
  const int local_id = get_local_id(1) * GROUP_X + get_local_id(0);
  LOOP (int i = local_id; i < TILE_X * TILE_Y; i += GROUP_X * GROUP_Y) LOAD(i % TILE_X, i / TILE_X);
  sum_from_tile(tile, out, width, height);
}

kernel void unstaged(global const float* in, global float* out, int width, int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0;
#pragma unroll
  for (int tap = 0; tap < 9; ++tap) sum += in[(y + (tap / 3) * RADIUS) * pitch + x + (tap % 3) * RADIUS];
  out[y * width + x] = sum;
}

#ifndef PERIOD
#define PERIOD 1024  // of the results
#endif
#ifndef MIXER
#define MIXER 0x9e3779b1U
#endif

// A bare branch with `ways` equally long paths. Each has a loop of its own, which a compiler cannot merge.
#define WAY(n)                                                  \
  case n:                                                       \
    for (int i = 0; i < rounds; ++i) x = (x ^ (n + 1)) * MIXER; \
    break;

// Runs of `together` neighbouring work-items take the same path. `ways` is at most 16.
kernel void branch(global uint* out, int ways, int together, int rounds) {
  const uint id = get_global_id(0);
  uint x = id % PERIOD;
  switch ((id / together) % ways) {
    // clang-format off
    WAY(0) WAY(1) WAY(2)  WAY(3)  WAY(4)  WAY(5)  WAY(6)  WAY(7)
    WAY(8) WAY(9) WAY(10) WAY(11) WAY(12) WAY(13) WAY(14) WAY(15)
    // clang-format on
  }
  out[id] = x;
}
