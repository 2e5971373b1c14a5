// Counters that many work-items add to. With three addresses:
//
//   work-item   0 1 2 3 4 5 6 ...
//   counter     0 1 2 0 1 2 0 ...

#ifndef GROUP
#define GROUP 256
#endif

kernel void integer_add(global uint* counters, int addresses, int rounds) {
  global uint* mine = counters + get_global_id(0) % addresses;
  for (int round = 0; round < rounds; ++round) atomic_add(mine, 1);
}

// OpenCL has no atomic float addition. So guess the old value, and try again if another work-item came first.
kernel void float_add(global uint* counters, int addresses, int rounds) {
  global uint* mine = counters + get_global_id(0) % addresses;
  uint guess = 0;
  for (int added = 0; added < rounds;) {
    const uint sum = as_uint(as_float(guess) + 1);
    const uint found = atomic_cmpxchg(mine, guess, sum);
    added += found == guess;
    guess = found == guess ? sum : found;
  }
}

// Three ways to add up an array, which holds a whole number of groups' elements.

kernel void sum_global(global const uint* in, global uint* total) { atomic_add(total, in[get_global_id(0)]); }

kernel void sum_local(global const uint* in, global uint* total) {
  local uint subtotal;
  if (get_local_id(0) == 0) subtotal = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&subtotal, in[get_global_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(total, subtotal);
}

// Each step adds the upper half of what is left to the lower half.
kernel void sum_tree(global const uint* in, global uint* total) {
  local uint sums[GROUP];
  const uint id = get_local_id(0);
  sums[id] = in[get_global_id(0)];
  for (uint left = GROUP; left > 1; left = (left + 1) / 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < left / 2) sums[id] += sums[id + (left + 1) / 2];
  }
  if (id == 0) atomic_add(total, sums[0]);
}
