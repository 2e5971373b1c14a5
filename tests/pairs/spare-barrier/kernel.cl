// Shifts a volume's values in place, four voxels at a time.
#define VOXEL \
  ((get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0))

__kernel void rescale(__global float4* volume, float slope, float intercept) {
  const float4 raw = volume[VOXEL];
#ifndef NO_FENCE
  barrier(CLK_GLOBAL_MEM_FENCE);  // slow
#endif
  volume[VOXEL] = raw * slope + intercept;
}
