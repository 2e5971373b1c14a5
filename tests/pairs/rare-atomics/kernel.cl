__kernel void limit(__global float4* data, __global int* clipped, float ceiling) {
  const float4 v = data[get_global_id(0)];
  if (any(v > ceiling)) atomic_inc(clipped);  // slow
  data[get_global_id(0)] = fmin(v, ceiling);
}

__kernel void limit_by_group(__global float4* data, __global int* clipped, float ceiling) {
  __local int count;
  const float4 v = data[get_global_id(0)];
  if (get_local_id(0) == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (any(v > ceiling)) atomic_inc(&count);
  data[get_global_id(0)] = fmin(v, ceiling);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && count > 0) atomic_add(clipped, count);
}
