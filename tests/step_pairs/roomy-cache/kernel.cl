// The second difference of a signal, which repeats its first and last samples.
#define CACHE_SIZE 12000  // slow

__kernel void curvature(__global const float* in, __global float* out, int n) {
  __local float cache[CACHE_SIZE];  // slow
  const int gid = get_global_id(0), lid = get_local_id(0), size = get_local_size(0);

  cache[lid + 1] = in[min(gid, n - 1)];
  if (lid == 0) cache[0] = in[max(gid - 1, 0)];
  if (lid == size - 1) cache[size + 1] = in[min(gid + 1, n - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);

  if (gid < n) out[gid] = cache[lid] - 2.0f * cache[lid + 1] + cache[lid + 2];
}

#define GROUP 256
#define SPAN (4 * GROUP)

// The array holds only the group's SPAN samples and their two neighbours.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void curvature_snug(
    __global const float* restrict in, __global float* restrict out, int n) {
  __local float cache[SPAN + 2];
  const int first = get_group_id(0) * SPAN, lid = get_local_id(0);

#pragma unroll
  for (int i = 0; i < SPAN; i += GROUP) cache[lid + i + 1] = in[min(first + lid + i, n - 1)];
  if (lid < 2) cache[lid * (SPAN + 1)] = in[clamp(first - 1 + lid * (SPAN + 1), 0, n - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int i = lid; i < SPAN; i += GROUP)
    if (first + i < n) out[first + i] = cache[i] - 2.0f * cache[i + 1] + cache[i + 2];
}
