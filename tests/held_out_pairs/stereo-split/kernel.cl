#define WG 256

#define SLOT(s) (s)  // slow

__kernel void mid_side(__global const float* pcm, __global float* mid, __global float* side) {
  __local float stage[2 * WG + 16];  // slow
  const int lid = get_local_id(0);
  pcm += get_group_id(0) * 2 * WG;
  stage[SLOT(lid)] = pcm[lid];
  stage[SLOT(lid + WG)] = pcm[lid + WG];
  barrier(CLK_LOCAL_MEM_FENCE);
  float left = stage[SLOT(2 * lid)], right = stage[SLOT(2 * lid + 1)];  // slow
  mid[get_global_id(0)] = 0.5f * (left + right);
  side[get_global_id(0)] = 0.5f * (left - right);
}

#define SLOT_v2(s) (((s) >> 1) + ((s) & 1) * (WG + 16))

__kernel void mid_side_v2(__global const float* pcm, __global float* mid, __global float* side) {
  __local float stage[2 * WG + 16];
  const int lid = get_local_id(0);
  pcm += get_group_id(0) * 2 * WG;
  stage[SLOT_v2(lid)] = pcm[lid];
  stage[SLOT_v2(lid + WG)] = pcm[lid + WG];
  barrier(CLK_LOCAL_MEM_FENCE);
  float left = stage[SLOT_v2(2 * lid)], right = stage[SLOT_v2(2 * lid + 1)];
  mid[get_global_id(0)] = 0.5f * (left + right);
  side[get_global_id(0)] = 0.5f * (left - right);
}
