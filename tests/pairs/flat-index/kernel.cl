float4 vignette(float4 colour, uint i, uint width) {
  const float2 p = (float2)(i % width, i / width);  // slow
  return colour * (1.0f - 2e-8f * dot(p, p));
}

kernel void darken(global float4* image, uint pixels, uint width) {  // slow
  const uint i = get_global_id(0);
  if (i < pixels) image[i] = vignette(image[i], i, width);  // slow
}

kernel void darken_known(global float4* image, uint pixels) {
  const uint i = get_global_id(0);
  if (i < pixels) image[i] = vignette(image[i], i, WIDTH);
}
