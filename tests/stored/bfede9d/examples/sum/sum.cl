kernel void atomic_each(global const int* in, global int* total, uint count) {
  if (get_global_id(0) < count) atomic_add(total, in[get_global_id(0)]);
}

// One sum for each group, whose size is a power of two.
kernel void sum_groups(global const int* in, global int* sums, uint count, local int* shared) {
  const size_t lane = get_local_id(0);
  int sum = 0;
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) sum += in[i];
  shared[lane] = sum;
  for (size_t reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < reach) shared[lane] += shared[lane + reach];
  }
  if (lane == 0) sums[get_group_id(0)] = shared[0];
}
