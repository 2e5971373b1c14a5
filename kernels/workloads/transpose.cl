// Transpose, one idea at a time. `in` has `height` rows of `width`; `out` has `width` rows of `height`.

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
#define ROWS_EACH 4

// Neighbouring work-items read neighbouring floats, and write a whole row apart.
kernel void naive(global const float* in, global float* out, int width, int height) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[x * height + y] = in[y * width + x];
}

// The mirror image: the writes are neighbours and the reads are scattered.
kernel void gather(global const float* in, global float* out, int width, int height) {
  const size_t y = get_global_id(0), x = get_global_id(1);
  if (x < width && y < height) out[x * height + y] = in[y * width + x];
}

// The accesses of `naive`, from one index and a width that the compiler knows.
kernel void flat(global const float* in, global float* out, int width, int height) {
  const size_t i = get_global_id(0), x = i % WIDTH, y = i / WIDTH;
  if (y < height) out[x * height + y] = in[i];
}

// A group turns its tile round in local memory, so that reads and writes both run along rows. Reading
// a column of the tile hits one bank again and again, unless PADDING is 1.
kernel void tiled(global const float* in, global float* out, int width, int height) {
  local float tile[GROUP_Y][GROUP_X + PADDING];
  const size_t left = get_group_id(0) * GROUP_X, top = get_group_id(1) * GROUP_Y;

  uint x = get_local_id(0), y = get_local_id(1);
  if (left + x < width && top + y < height) tile[y][x] = in[(top + y) * width + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint lane = y * GROUP_X + x;
  x = lane / GROUP_Y;
  y = lane % GROUP_Y;
  if (left + x < width && top + y < height) out[(left + x) * height + top + y] = tile[y][x];
}

// Each work-item moves several elements, so it has several loads on their way at once.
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
    const uint lane = (k * GROUP_Y + get_local_id(1)) * GROUP_X + get_local_id(0);
    const uint x = lane / (ROWS_EACH * GROUP_Y), y = lane % (ROWS_EACH * GROUP_Y);
    if (left + x < width && top + y < height) out[(left + x) * height + top + y] = tile[y][x];
  }
}
