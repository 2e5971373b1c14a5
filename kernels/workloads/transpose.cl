// Transpose, one step at a time. `in` has `height` rows of `width`; `out` has `width` rows of `height`.
//
//   1. naive    coalesced reads, scattered writes
//   2. gather   scattered reads, coalesced writes
//   3. flat     step 1 from a 1-D index
//   4. tiled    both sides coalesced, through a tile in local memory
//   5. tiled    with PADDING 1, which removes the tile's bank conflicts
//   6. several  several elements per work-item, for more loads in flight
//
// The tuned kernels follow in transpose_gpu.cl and transpose_cpu.cl.

#ifndef GROUP_X
#define GROUP_X 16
#define GROUP_Y 16
#endif
#ifndef WIDTH
#define WIDTH 1024
#endif
#ifndef PADDING
#define PADDING 0
#endif
#ifndef ROWS_EACH
#define ROWS_EACH 4
#endif

// 1. Neighbouring work-items read neighbouring floats, and write a whole row apart.
kernel void naive(global const float* in, global float* out, int width, int height) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[x * height + y] = in[y * width + x];
}

// 2. The mirror image: the writes are neighbours and the reads are scattered.
kernel void gather(global const float* in, global float* out, int width, int height) {
  const size_t y = get_global_id(0), x = get_global_id(1);
  if (x < width && y < height) out[x * height + y] = in[y * width + x];
}

// 3. The accesses of `naive`, from one index and a width that the compiler knows.
kernel void flat(global const float* in, global float* out, int width, int height) {
  const size_t i = get_global_id(0), x = i % WIDTH, y = i / WIDTH;
  if (y < height) out[x * height + y] = in[i];
}

// 4 and 5. A group transposes its tile in local memory, so that reads and writes both run along rows.
// The bank of each element of a tile 32 wide shows why reading a column needs the padding:
//
//   PADDING 0:  0 1 2 .. 31      PADDING 1:  0 1 2 .. 31
//               0 1 2 .. 31                  1 2 3 ..  0
//               0 1 2 .. 31                  2 3 4 ..  1
kernel void tiled(global const float* in, global float* out, int width, int height) {
  local float tile[GROUP_Y][GROUP_X + PADDING];
  const size_t left = get_group_id(0) * GROUP_X, top = get_group_id(1) * GROUP_Y;

  uint x = get_local_id(0), y = get_local_id(1);
  if (left + x < width && top + y < height) tile[y][x] = in[(top + y) * width + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);

  // Neighbouring work-items now go down a column of the tile, which is along a row of `out`.
  const uint local_id = y * GROUP_X + x;
  x = local_id / GROUP_Y;
  y = local_id % GROUP_Y;
  if (left + x < width && top + y < height) out[(left + x) * height + top + y] = tile[y][x];
}

// 6. Each work-item moves ROWS_EACH elements, so it has as many loads in flight.
kernel void several(global const float* in, global float* out, int width, int height) {
  local float tile[ROWS_EACH * GROUP_Y][GROUP_X + 1];
  const size_t left = get_group_id(0) * GROUP_X, top = get_group_id(1) * ROWS_EACH * GROUP_Y;

#pragma unroll
  for (uint k = 0; k < ROWS_EACH; ++k) {
    const uint x = get_local_id(0), y = get_local_id(1) + k * GROUP_Y;
    if (left + x < width && top + y < height) tile[y][x] = in[(top + y) * width + left + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (uint k = 0; k < ROWS_EACH; ++k) {
    const uint index = (k * GROUP_Y + get_local_id(1)) * GROUP_X + get_local_id(0);
    const uint x = index / (ROWS_EACH * GROUP_Y), y = index % (ROWS_EACH * GROUP_Y);
    if (left + x < width && top + y < height) out[(left + x) * height + top + y] = tile[y][x];
  }
}
