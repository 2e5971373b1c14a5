// Convolution through local memory. The layout is that of convolution.cl.
//
//   1. tile_switch    a tile with its halo for each group
//   2. async_strips   a group per strip, which copies the next tile while it works on this one
//   3. pipeline       step 2 with the results leaving by asynchronous copies too
//   4. scanline_ring  a window that slides down a strip, in a ring of rows

#ifndef FILTER
#define FILTER 3
#define GROUP_X 16
#define GROUP_Y 16
#endif
#define HALO (FILTER - 1)
#define TILE_X (GROUP_X + HALO)
#define TILE_Y (GROUP_Y + HALO)

// `tile` has `rows` rows, and wraps round below the last.
float weighted_sum(local const float* tile, int top, int rows, constant float* weights) {
  float sum = 0;
#pragma unroll
  for (int j = 0; j < FILTER; ++j) {
    local const float* row = tile + (top + j < rows ? top + j : top + j - rows) * TILE_X + get_local_id(0);
#pragma unroll
    for (int i = 0; i < FILTER; ++i) sum += weights[j * FILTER + i] * row[i];
  }
  return sum;
}

// A whole tile never wraps round.
float tile_sum(local const float* tile, constant float* weights) {
  return weighted_sum(tile, get_local_id(1), INT_MAX, weights);
}

// Starts to copy this group's piece of `count` input rows, as far as they exist.
event_t start_rows(local float* to, global const float* in, int top, int count, int width, int height,
                   int pitch) {
  const int left = get_group_id(0) * GROUP_X, length = min(TILE_X, width + HALO - left);
  event_t copied = 0;
  for (int row = 0; row < count; ++row) {
    global const float* from = in + (long)min(top + row, height + HALO - 1) * pitch + left;
    copied = async_work_group_copy(to + row * TILE_X, from, length, copied);
  }
  return copied;
}

// 1. Each work-item loads one input. The group's first three rows then load one part of the halo each:
//
//   +-------+---+
//   | group | 0 |
//   +-------+---+
//   |   1   | 2 |
//   +-------+---+
kernel void tile_switch(global const float* in, constant float* weights, global float* out, int width,
                        int height, int pitch) {
  local float tile[TILE_Y * TILE_X];
  const int lx = get_local_id(0), ly = get_local_id(1);
  const int left = get_group_id(0) * GROUP_X, top = get_group_id(1) * GROUP_Y;
#define LOAD(x, y) \
  tile[(y)*TILE_X + (x)] = in[(long)min(top + (y), height + HALO - 1) * pitch + min(left + (x), pitch - 1)]
  LOAD(lx, ly);
#pragma unroll 1
  for (int part = ly; part < 3; part += GROUP_Y) {
    switch (part) {
      case 0:
#pragma unroll 1
        for (int i = lx; i < HALO * GROUP_Y; i += GROUP_X) LOAD(GROUP_X + i % HALO, i / HALO);
        break;
      case 1:
        for (int y = 0; y < HALO; ++y) LOAD(lx, GROUP_Y + y);
        break;
      default:
#pragma unroll 1
        for (int i = lx; i < HALO * HALO; i += GROUP_X) LOAD(GROUP_X + i % HALO, GROUP_Y + i / HALO);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (left + lx < width && top + ly < height)
    out[(long)(top + ly) * width + left + lx] = tile_sum(tile, weights);
}

// 2. A group moves down a strip of the image, and fetches the next tile while it works on this one.
kernel void async_strips(global const float* in, constant float* weights, global float* out, int width,
                         int height, int pitch) {
  local float tiles[2][TILE_Y * TILE_X];
  event_t fetched = start_rows(tiles[0], in, 0, TILE_Y, width, height, pitch);
  for (int top = 0, current = 0; top < height; top += GROUP_Y, current ^= 1) {
    wait_group_events(1, &fetched);
    fetched = start_rows(tiles[current ^ 1], in, top + GROUP_Y, TILE_Y, width, height, pitch);
    const size_t x = get_global_id(0), y = top + get_local_id(1);
    if (x < width && y < height) out[y * width + x] = tile_sum(tiles[current], weights);
    barrier(CLK_LOCAL_MEM_FENCE);  // all have read this tile before it is fetched into again
  }
  wait_group_events(1, &fetched);
}

// 3. The same with three stages: the results too leave through local memory, by an asynchronous copy.
kernel void pipeline(global const float* in, constant float* weights, global float* out, int width,
                     int height, int pitch) {
  local float tiles[2][TILE_Y * TILE_X];
  local float results[GROUP_Y][GROUP_X];
  const int left = get_group_id(0) * GROUP_X;
  event_t moved = start_rows(tiles[0], in, 0, TILE_Y, width, height, pitch);
  wait_group_events(1, &moved);
  for (int top = 0, current = 0; top < height + GROUP_Y; top += GROUP_Y, current ^= 1) {
    moved = start_rows(tiles[current ^ 1], in, top + GROUP_Y, TILE_Y, width, height, pitch);
    for (int y = max(top - GROUP_Y, 0); y < min(top, height); ++y) {
      moved = async_work_group_copy(out + (long)y * width + left, results[y % GROUP_Y],
                                    min(GROUP_X, width - left), moved);
    }
    const float sum = get_global_id(0) < width ? tile_sum(tiles[current], weights) : 0;
    wait_group_events(1, &moved);
    barrier(CLK_LOCAL_MEM_FENCE);
    results[get_local_id(1)][get_local_id(0)] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// 4. A group of one row moves down a strip. A ring holds the FILTER rows in use, and one in flight.
kernel void scanline_ring(global const float* in, constant float* weights, global float* out, int width,
                          int height, int pitch) {
  local float ring[(FILTER + 1) * TILE_X];
  event_t fetched = start_rows(ring, in, 0, FILTER, width, height, pitch);
  for (int y = 0; y < height; ++y) {
    wait_group_events(1, &fetched);
    fetched =
        start_rows(ring + ((y + FILTER) % (FILTER + 1)) * TILE_X, in, y + FILTER, 1, width, height, pitch);
    const size_t x = get_global_id(0);
    if (x < width) out[(long)y * width + x] = weighted_sum(ring, y % (FILTER + 1), FILTER + 1, weights);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  wait_group_events(1, &fetched);
}
