__kernel void cross_fade(__global const float* a, __global const float* b, __global float* mixed, float t,
                         int width, int height) {
  const int2 p = (int2)(get_global_id(0), get_global_id(1));
  if (p.x < width && p.y < height) {
    const int at = p.y * width + p.x;
    mixed[at] = mix(a[at], b[at], t);
  }
}
