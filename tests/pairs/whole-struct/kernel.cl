typedef struct rgb {
  float r, g, b;
} rgb_t;

#define LUMA(r, g, b) (0.299f * (r) + 0.587f * (g) + 0.114f * (b))

__kernel void grey_packed(__global const rgb_t* image, __global float* grey, int n) {
  int i = get_global_id(0);
  if (i < n) grey[i] = LUMA(image[i].r, image[i].g, image[i].b);  // slow
}

__kernel void grey_planar(__global const float* r, __global const float* g, __global const float* b,
                          __global float* grey, int n) {
  int i = get_global_id(0);
  if (i < n) grey[i] = LUMA(r[i], g[i], b[i]);
}
