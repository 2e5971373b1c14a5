float group_max(float value, __local float* scratch) {
  const uint lid = get_local_id(0);
  scratch[lid] = value;
  for (uint offset = get_local_size(0) >> 1; offset; offset >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < offset) scratch[lid] = fmax(scratch[lid], scratch[lid + offset]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return scratch[0];
}

__kernel void peak(__global const float* data, uint length, __global float* result, __local float* scratch) {
  float largest = 0.0f;
  for (uint i = get_global_id(0); i < length; i += get_global_size(0)) largest = fmax(largest, fabs(data[i]));
  largest = group_max(largest, scratch);
  if (get_local_id(0) == 0) result[get_group_id(0)] = largest;
}
