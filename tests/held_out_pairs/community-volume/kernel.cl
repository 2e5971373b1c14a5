#define COMMUNITIES 24
#define DEGREE(v) (offsets[(v) + 1] - offsets[v])

__kernel void volumes(__global const uint* label, __global const uint* offsets, __global uint* volume, uint n) {
  uint v = get_global_id(0);
  if (v < n) atomic_add(volume + label[v], DEGREE(v));  // slow
}

__kernel void volumes_v2(__global const uint* label, __global const uint* offsets, __global uint* volume, uint n) {
  uint v = get_global_id(0);
  __local uint part[COMMUNITIES];
  uint lid = get_local_id(0);
  if (lid < COMMUNITIES) part[lid] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (v < n) atomic_add(part + label[v], DEGREE(v));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < COMMUNITIES) atomic_add(volume + lid, part[lid]);
}
