// The Sobel edge strength of an 8-bit image, with a black border.
typedef unsigned char pixel_t;

__kernel void sobel(__global const pixel_t* image, __global pixel_t* edges, int cols, int rows) {
  const int col = get_global_id(0);
  const int row = get_global_id(1);
  if (col >= cols || row >= rows) return;
  if (col == 0 || row == 0 || col == cols - 1 || row == rows - 1) {
    edges[row * cols + col] = 0;
    return;
  }

  __global const pixel_t* p = image + row * cols + col;
  int nw = p[-cols - 1], n = p[-cols], ne = p[-cols + 1];  // slow
  int w = p[-1], e = p[1];                                 // slow
  int sw = p[cols - 1], s = p[cols], se = p[cols + 1];     // slow
  int gx = (ne + 2 * e + se) - (nw + 2 * w + sw);
  int gy = (sw + 2 * s + se) - (nw + 2 * n + ne);
  edges[row * cols + col] = min((abs(gx) + abs(gy)) / 4, 255u);  // slow
}

#define STRIP 8

// Each work-item computes 4 x STRIP pixels. The width must be a multiple of 4.
__kernel void sobel_blocks(__global const pixel_t* restrict image, __global pixel_t* restrict edges, int cols,
                           int rows) {
  const int col = 4 * get_global_id(0), top = STRIP * get_global_id(1);
  if (col >= cols || top >= rows) return;
  const int left = col > 0 ? -1 : 0, right = col + 4 < cols ? 4 : 3;
  const uint inside = as_uint((uchar4)(col > 0 ? 255 : 0, 255, 255, col + 4 < cols ? 255 : 0));

  int4 slope[STRIP + 2], smooth[STRIP + 2];
#pragma unroll
  for (int i = 0; i < STRIP + 2; i++) {
    __global const pixel_t* p = image + clamp(top + i - 1, 0, rows - 1) * cols + col;
    const int4 middle = convert_int4(*(__global const uchar4*)p);
    const int4 west = (int4)((int)p[left], middle.x, middle.y, middle.z);
    const int4 east = (int4)(middle.y, middle.z, middle.w, (int)p[right]);
    slope[i] = east - west;
    smooth[i] = west + 2 * middle + east;
  }
#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    const int row = top + i;
    const uint4 strength = abs(slope[i] + 2 * slope[i + 1] + slope[i + 2]) + abs(smooth[i + 2] - smooth[i]);
    const uint packed = as_uint(convert_uchar4_sat(strength / 4)) & inside;
    if (row < rows) *(__global uint*)(edges + row * cols + col) = row == 0 || row == rows - 1 ? 0 : packed;
  }
}
