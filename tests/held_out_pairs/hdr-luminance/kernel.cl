#define LUMA(c) (0.2126 * (c).x + 0.7152 * (c).y + 0.0722 * (c).z)  // slow

__kernel void luminance(__global const float4* rgba, __global float* luma, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  float4 c = rgba[y * w + x];
  luma[y * w + x] = LUMA(c) * c.w;  // slow
}

#define LUMA_v2(c) (0.2126f * (c).x + 0.7152f * (c).y + 0.0722f * (c).z)

__kernel void luminance_v2(__global const float4* rgba, __global float* luma, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  float4 c = rgba[y * w + x];
  luma[y * w + x] = LUMA_v2(c) * c.w;
}
