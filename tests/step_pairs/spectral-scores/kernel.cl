// Scores each pixel of a hyperspectral cube against the signatures of MATERIALS materials.

kernel void score(global const float* cube, global const float* signatures, global float* scores, int pixels,
                  int bands) {
  const int pixel = get_global_id(0);
  if (pixel >= pixels) return;

  for (int m = 0; m < MATERIALS; ++m) {  // slow
    float total = 0.0f;
    for (int band = 0; band < bands; ++band)                                    // slow
      total += cube[band * pixels + pixel] * signatures[band * MATERIALS + m];  // slow
    scores[m * pixels + pixel] = total;
  }
}

// With the bands outermost the cube is read once. MATERIALS must be a multiple of 4.
kernel void score_by_band(global const float* restrict cube, global const float4* restrict signatures,
                          global float* restrict scores, int pixels, int bands) {
  const int pixel = get_global_id(0);
  if (pixel >= pixels) return;

  float4 total[MATERIALS / 4];
#pragma unroll
  for (int m = 0; m < MATERIALS / 4; ++m) total[m] = 0.0f;
#pragma unroll 8
  for (int band = 0; band < bands; ++band) {
    const float value = cube[band * pixels + pixel];
#pragma unroll
    for (int m = 0; m < MATERIALS / 4; ++m) total[m] += value * signatures[band * (MATERIALS / 4) + m];
  }
#pragma unroll
  for (int m = 0; m < MATERIALS / 4; ++m) {
    global float* out = scores + 4 * m * pixels + pixel;
    out[0] = total[m].x;
    out[pixels] = total[m].y;
    out[2 * pixels] = total[m].z;
    out[3 * pixels] = total[m].w;
  }
}
