// Three ways to read the same floats, from a buffer or from an image. All write a buffer, in order.

#ifndef FROM_IMAGE
#define FROM_IMAGE 0
#endif

// Outside the picture, both give the nearest pixel inside. An image's sampler does that for nothing.
#if FROM_IMAGE
#define PICTURE read_only image2d_t
constant sampler_t kNearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
#define INSIDE(x, y) read_imagef(in, kNearest, (int2)(x, y)).s0
#define ANYWHERE(x, y) INSIDE(x, y)
#else
#define PICTURE global const float* restrict
#define INSIDE(x, y) in[(size_t)(y)*width + (x)]
#define ANYWHERE(x, y) INSIDE(clamp(x, 0, width - 1), clamp(y, 0, height - 1))
#endif

kernel void rows(PICTURE in, global float* restrict out, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[(size_t)y * width + x] = INSIDE(x, y);
}

// Neighbouring work-items go down a column, so the output is the transpose.
kernel void columns(PICTURE in, global float* restrict out, int width, int height) {
  const int y = get_global_id(0), x = get_global_id(1);
  if (x < width && y < height) out[(size_t)x * height + y] = INSIDE(x, y);
}

// The largest of 3x3 pixels.
kernel void window(PICTURE in, global float* restrict out, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float largest = -INFINITY;
#pragma unroll
  for (int tap = 0; tap < 9; ++tap) largest = max(largest, ANYWHERE(x + tap % 3 - 1, y + tap / 3 - 1));
  out[(size_t)y * width + x] = largest;
}
