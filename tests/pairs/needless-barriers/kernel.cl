#define SYNC() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

__kernel void leapfrog_synced(__global float* pos, __global float* vel, float dt, int nsteps) {
  const int gid = get_global_id(0);
  float x = pos[gid], v = vel[gid];
  for (int step = 0; step < nsteps; step++) {
    v -= dt * x;
    SYNC();  // slow
    x += dt * v;
    SYNC();  // slow
  }
  pos[gid] = x;
  vel[gid] = v;
}

__kernel void leapfrog(__global float* pos, __global float* vel, float dt, int nsteps) {
  const int gid = get_global_id(0);
  float x = pos[gid], v = vel[gid];
  for (int step = 0; step < nsteps; step++) {
    v -= dt * x;
    x += dt * v;
  }
  pos[gid] = x;
  vel[gid] = v;
}
