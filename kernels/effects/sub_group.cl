// Work-items exchange values, round after round: through local memory, or within their sub-group. The results
// do not depend on the sub-groups' size, which the device chooses.

#ifndef GROUP
#define GROUP 64
#define PERIOD 1024  // of the results
#define MIXER 0x9e3779b1U
#endif
#if GROUP & (GROUP - 1) || GROUP < 2
#error "the group must be a power of two"
#endif

// Each round adds the group's sum to every value.
kernel void reduce_local(global uint* out, int rounds) {
  local uint sums[GROUP];
  const uint id = get_local_id(0);
  uint x = get_global_id(0) % PERIOD;
  for (int round = 0; round < rounds; ++round) {
    sums[id] = x;
    for (uint half_left = GROUP / 2; half_left > 0; half_left /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < half_left) sums[id] += sums[id + half_left];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    x = (x ^ (x >> 15)) * MIXER + sums[0];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = x;
}

// Each round adds the neighbour's value. Two tiles in turn need only one barrier.
kernel void shuffle_local(global uint* out, int rounds) {
  local uint tiles[2][GROUP];
  const uint id = get_local_id(0);
  uint x = get_global_id(0) % PERIOD;
  for (int round = 0; round < rounds; ++round) {
    tiles[round % 2][id] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = (x ^ (x >> 15)) * MIXER + tiles[round % 2][id ^ 1];
  }
  out[get_global_id(0)] = x;
}

#ifdef HAS_SUB_GROUPS
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// Only one value for each sub-group goes through local memory.
kernel void reduce_sub_group(global uint* out, int rounds) {
  local uint sums[2][GROUP];
  uint x = get_global_id(0) % PERIOD;
  for (int round = 0; round < rounds; ++round) {
    const uint own = sub_group_reduce_add(x);
    if (get_sub_group_local_id() == 0) sums[round % 2][get_sub_group_id()] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint part = 0;
    for (uint i = get_sub_group_local_id(); i < get_num_sub_groups(); i += get_sub_group_size())
      part += sums[round % 2][i];
    x = (x ^ (x >> 15)) * MIXER + sub_group_reduce_add(part);
  }
  out[get_global_id(0)] = x;
}

#ifdef SHUFFLE_XOR
kernel void shuffle_sub_group(global uint* out, int rounds) {
  uint x = get_global_id(0) % PERIOD;
  for (int round = 0; round < rounds; ++round) x = (x ^ (x >> 15)) * MIXER + SHUFFLE_XOR(x, 1);
  out[get_global_id(0)] = x;
}
#endif
#endif
