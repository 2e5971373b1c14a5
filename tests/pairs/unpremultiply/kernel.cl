kernel void unpremultiply(global float4* pixels, int n) {
  const int i = get_global_id(0);
  if (i >= n) return;
  float4 p = pixels[i];
  p.xyz /= p.w;  // slow
  pixels[i] = p;
}

kernel void unpremultiply_recip(global float4* pixels, int n) {
  const int i = get_global_id(0);
  if (i >= n) return;
  float4 p = pixels[i];
  p.xyz *= native_recip(p.w);
  pixels[i] = p;
}
