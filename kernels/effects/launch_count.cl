// One slice of a copy.
kernel void copy_slice(global const float* restrict in, global float* restrict out, ulong first, ulong end) {
  const size_t i = first + get_global_id(0);
  if (i < end) out[i] = in[i];
}
