#define HALF 256

kernel void haar(global const float* in, global float* low, global float* high) {
  local float s[2 * HALF];
  const uint t = get_local_id(0);
  in += get_group_id(0) * 2 * HALF;
  s[t] = in[t];
  s[t + HALF] = in[t + HALF];
  barrier(CLK_LOCAL_MEM_FENCE);
  const float even = s[2 * t], odd = s[2 * t + 1];  // slow
  low[get_global_id(0)] = M_SQRT1_2_F * (even + odd);
  high[get_global_id(0)] = M_SQRT1_2_F * (even - odd);
}

// The odd samples start half of the banks further on.
#define SLOT(i) (((i) >> 1) + ((i)&1) * (HALF + 16))

kernel void haar_split(global const float* in, global float* low, global float* high) {
  local float s[2 * HALF + 16];
  const uint t = get_local_id(0);
  in += get_group_id(0) * 2 * HALF;
  s[SLOT(t)] = in[t];
  s[SLOT(t + HALF)] = in[t + HALF];
  barrier(CLK_LOCAL_MEM_FENCE);
  const float even = s[t], odd = s[t + HALF + 16];
  low[get_global_id(0)] = M_SQRT1_2_F * (even + odd);
  high[get_global_id(0)] = M_SQRT1_2_F * (even - odd);
}
