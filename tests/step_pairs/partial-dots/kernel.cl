// The dot product of two vectors, as one partial sum per group for the host to add.

__kernel void partial_dots(__global const float* a, __global const float* b, __global float* partial,
                           __local float* products, const unsigned int n) {
  const size_t gid = get_global_id(0);
  const size_t lid = get_local_id(0);

  products[lid] = gid < n ? a[gid] * b[gid] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (lid == 0) {  // slow
    float sum = 0.0f;
    for (size_t i = 0; i < get_local_size(0); i++) sum += products[i];  // slow
    partial[get_group_id(0)] = sum;
  }
}

// Each work-item adds four products, and the group joins them in a tree. Its size must be a power of two.
__kernel void partial_dots_tree(__global const float* restrict a, __global const float* restrict b,
                                __global float* restrict partial, __local float* sums, const unsigned int n) {
  const unsigned int gid = get_global_id(0), lid = get_local_id(0);

  float sum = 0.0f;
  if (4 * gid + 4 <= n) {
    sum = dot(((__global const float4*)a)[gid], ((__global const float4*)b)[gid]);
  } else {
    for (unsigned int i = 4 * gid; i < n; i++) sum += a[i] * b[i];
  }
  sums[lid] = sum;
  for (unsigned int step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < step) sums[lid] += sums[lid + step];
  }
  if (lid == 0) partial[get_group_id(0)] = sums[0];
}
