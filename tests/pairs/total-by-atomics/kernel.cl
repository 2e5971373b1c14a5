// The sum of absolute differences between two frames.

uint sad4(uchar4 a, uchar4 b) {
  const uint4 d = convert_uint4(abs_diff(a, b));
  return d.x + d.y + d.z + d.w;
}

__kernel void sad_global(__global const uchar* a, __global const uchar* b, volatile __global uint* total) {
  const size_t i = get_global_id(0);
  atomic_add(total, sad4(vload4(i, a), vload4(i, b)));  // slow
}

__kernel void sad_local(__global const uchar* a, __global const uchar* b, volatile __global uint* total) {
  __local uint partial;
  const size_t i = get_global_id(0);
  if (get_local_id(0) == 0) partial = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&partial, sad4(vload4(i, a), vload4(i, b)));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(total, partial);
}
