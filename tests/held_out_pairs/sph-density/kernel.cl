inline float poly6(float r2, float h2) {
  float q = fmax(h2 - r2, 0.0f);
  return pow(q, 3.0f);  // slow
}

// Particles are sorted along a curve, so the candidates are the next ones. w holds the mass.
__kernel void density(__global const float* pos, __global float* rho, int n, int candidates, float h2, float norm) {
  int i = get_global_id(0);
  if (i >= n) return;
  __global const float4* p = (__global const float4*)pos + i;
  const float4 me = *p;
  float sum = 0.0f;
  for (int j = 0; j < candidates; j++) {
    float4 other = *p++;
    float3 d = other.xyz - me.xyz;
    sum += other.w * poly6(dot(d, d), h2);  // slow
  }
  rho[i] = norm * sum;
}

inline float poly6_v2(float r2, float h2) {
  float q = fmax(h2 - r2, 0.0f);
  return q * q * q;
}

// Particles are sorted along a curve, so the candidates are the next ones. w holds the mass.
__kernel void density_v2(__global const float* pos, __global float* rho, int n, int candidates, float h2, float norm) {
  int i = get_global_id(0);
  if (i >= n) return;
  __global const float4* p = (__global const float4*)pos + i;
  const float4 me = *p;
  float sum = 0.0f;
  for (int j = 0; j < candidates; j++) {
    float4 other = *p++;
    float3 d = other.xyz - me.xyz;
    sum += other.w * poly6_v2(dot(d, d), h2);
  }
  rho[i] = norm * sum;
}
