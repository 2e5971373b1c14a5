/* The lowest and highest of many samples, and how many exceed a limit. */
enum { LOWEST, HIGHEST, CLIPPED };

__kernel void reset(__global int* levels) {
  levels[LOWEST] = INT_MAX;
  levels[HIGHEST] = INT_MIN;
  levels[CLIPPED] = 0;
}

__kernel void measure(__global const int* samples, unsigned int n, int limit, volatile __global int* levels) {
  unsigned int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  int v;

  if (i < n) {
    v = samples[i];
    atomic_min(levels + LOWEST, v);                             // slow
    atomic_max(levels + HIGHEST, v);                            // slow
    if (v > limit || v < -limit) atomic_inc(levels + CLIPPED);  // slow
  }
}

/* Each work-item joins many samples in registers, and each group updates the result once. */
__kernel void measure_private(__global const int* restrict samples, unsigned int n, int limit,
                              volatile __global int* levels) {
  __local int shared[3];
  int lowest = INT_MAX, highest = INT_MIN, clipped = 0;

  if (get_local_id(0) == 0) {
    shared[LOWEST] = INT_MAX;
    shared[HIGHEST] = INT_MIN;
    shared[CLIPPED] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
  for (unsigned int i = get_global_id(0); i < n; i += (unsigned int)get_global_size(0)) {
    const int v = samples[i];
    lowest = min(lowest, v);
    highest = max(highest, v);
    clipped += v > limit || v < -limit;
  }
  atomic_min(shared + LOWEST, lowest);
  atomic_max(shared + HIGHEST, highest);
  atomic_add(shared + CLIPPED, clipped);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    atomic_min(levels + LOWEST, shared[LOWEST]);
    atomic_max(levels + HIGHEST, shared[HIGHEST]);
    atomic_add(levels + CLIPPED, shared[CLIPPED]);
  }
}
