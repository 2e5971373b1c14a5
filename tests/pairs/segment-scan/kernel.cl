// Prefix sums within segments of 32 elements.
#define SEGMENT 32

kernel void scan_segments(global const int* in, global int* out) {
  local int rows[GROUP][SEGMENT + PAD];
  const int me = get_local_id(0);
  const size_t base = get_group_id(0) * GROUP * SEGMENT;

  for (int k = me; k < GROUP * SEGMENT; k += GROUP) rows[k / SEGMENT][k % SEGMENT] = in[base + k];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int c = 1; c < SEGMENT; ++c) {
    rows[me][c] += rows[me][c - 1];  // slow
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int k = me; k < GROUP * SEGMENT; k += GROUP) out[base + k] = rows[k / SEGMENT][k % SEGMENT];
}
