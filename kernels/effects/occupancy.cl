// Copies that differ only in how many loads the device can have in flight at once.

// `reserved` only takes up local memory, which limits the groups that are resident. A driver may drop an
// unused argument, so it is read if `count` is 0, which it never is.
kernel void copy(global const float* in, global float* out, ulong count, local float* reserved) {
  if (count == 0) *out = *reserved;
  const size_t i = get_global_id(0);
  if (i < count) out[i] = in[i];
}

#ifndef LOADS
#define LOADS 1
#endif

// A grid-stride loop: however few work-items there are, they share the whole array, LOADS independent loads
// at a time. The barrier keeps a group in step, so that a CPU too reads the array in order. `count` is a
// multiple of LOADS groups' work-items. With two groups and LOADS = 2:
//
//   | group 0, k = 0 | group 0, k = 1 | group 1, k = 0 | group 1, k = 1 | group 0, k = 0 | ...
kernel void copy_in_turns(global const float* restrict in, global float* restrict out, ulong count) {
  const size_t group = get_local_size(0);
#pragma unroll 1
  for (size_t start = get_group_id(0) * group * LOADS; start < count; start += get_global_size(0) * LOADS) {
    float held[LOADS];
#pragma unroll
    for (int k = 0; k < LOADS; ++k) held[k] = in[start + k * group + get_local_id(0)];
#pragma unroll
    for (int k = 0; k < LOADS; ++k) out[start + k * group + get_local_id(0)] = held[k];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
