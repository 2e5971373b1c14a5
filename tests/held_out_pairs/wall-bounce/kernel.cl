#define GRAVITY 9.81f

__kernel void bounce(__global const float4* pos, __global const float4* vel, __global float4* pos_out,
                     __global float4* vel_out, int n, float dt, float restitution) {
  int i = get_global_id(0);
  if (i >= n) return;
  float4 p = pos[i], v = vel[i];
  if (p.y < 0.0f) {  // slow
    p.y = -p.y;  // slow
    v.y = fabs(v.y) * restitution;  // slow
    v.xz *= 0.9f;  // slow
  } else {  // slow
    v.y -= GRAVITY * dt;  // slow
  }
  p.xyz += dt * v.xyz;
  pos_out[i] = p;
  vel_out[i] = v;
}

__kernel void bounce_v2(__global const float4* pos, __global const float4* vel, __global float4* pos_out,
                     __global float4* vel_out, int n, float dt, float restitution) {
  int i = get_global_id(0);
  if (i >= n) return;
  float4 p = pos[i], v = vel[i];
  const bool below = p.y < 0.0f;
  p.y = fabs(p.y);
  v.y = below ? fabs(v.y) * restitution : v.y - GRAVITY * dt;
  v.xz *= below ? 0.9f : 1.0f;
  p.xyz += dt * v.xyz;
  pos_out[i] = p;
  vel_out[i] = v;
}
