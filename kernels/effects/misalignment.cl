// Contiguous copies in which one side starts `offset` floats past a 128-byte boundary, and wraps round
// at the end. `count` is a power of two. One warp's 32 floats, in sectors of 8:
//
//   offset 0   |########|########|########|########|        |   4 sectors per request
//   offset 1   | #######|########|########|########|#       |   5

kernel void read_offset(global const float* in, global float* out, ulong count, int offset) {
  const size_t i = get_global_id(0);
  if (i < count) out[i] = in[(i + offset) & (count - 1)];
}

kernel void write_offset(global const float* in, global float* out, ulong count, int offset) {
  const size_t i = get_global_id(0);
  if (i < count) out[(i + offset) & (count - 1)] = in[i];
}
