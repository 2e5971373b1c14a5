/* Both sides of the image are multiples of SIDE. A group of SIDE x 8 turns one square. */
#define SIDE 32

void put_pixel(__global uchar4* image, int pitch, int2 at, uchar4 colour) {
  image[at.y * pitch + at.x] = colour;  // slow
}

__kernel void turn_direct(__global const uchar4* src, __global uchar4* dst, int w, int h) {
  const int x = get_global_id(0);
  for (int r = 0; r < SIDE; r += 8) {
    const int y = get_group_id(1) * SIDE + get_local_id(1) + r;
    put_pixel(dst, h, (int2)(y, w - 1 - x), src[y * w + x]);  // slow
  }
}

__kernel void turn_tiled(__global const uchar4* src, __global uchar4* dst, int w, int h) {
  __local uchar4 tile[SIDE][SIDE + 1];
  const int lx = get_local_id(0), ly = get_local_id(1);
  const int x0 = get_group_id(0) * SIDE, y0 = get_group_id(1) * SIDE;
  for (int r = 0; r < SIDE; r += 8) tile[ly + r][lx] = src[(y0 + ly + r) * w + x0 + lx];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int r = 0; r < SIDE; r += 8) put_pixel(dst, h, (int2)(y0 + lx, w - 1 - x0 - ly - r), tile[lx][ly + r]);
}
