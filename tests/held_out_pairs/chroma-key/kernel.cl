inline float matte(float4 c) { return clamp(1.0f - (c.y - fmax(c.x, c.z)) * 0.015625f, 0.0f, 1.0f); }

__kernel void composite(__global const uchar4* fg, __global const uchar4* bg, __global uchar4* out, int w, int h) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  if (p.x >= w || p.y >= h) return;
  int i = mad24(p.y, w, p.x);
  float4 front = convert_float4(fg[i]), back = convert_float4(bg[i]);
  out[i] = convert_uchar4_sat_rte(mix(back, front, matte(front)));
}
