#if FAST_TRIG
#define SIN(x) native_sin(x)
#else
#define SIN(x) sin(x)  // slow
#endif

// A wave is (kx, ky, phase, amplitude).
__kernel void ocean(__global const float4* waves, int n_waves, __global float* height) {
  const size_t col = get_global_id(0), row = get_global_id(1);
  const float u = (float)col / get_global_size(0), v = (float)row / get_global_size(1);
  float h = 0;
  for (int i = 0; i != n_waves; ++i) {
    const float4 w = waves[i];
    h += w.w * SIN(w.x * u + w.y * v + w.z);  // slow
  }
  height[row * get_global_size(0) + col] = h;
}
