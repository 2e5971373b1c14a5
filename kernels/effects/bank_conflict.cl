// Each run of 32 work-items touches local memory `stride` elements apart, 16 accesses a round. The tile
// is volatile so that every access is really made, and the stride is an argument so that every stride
// runs the same instructions.

#ifndef ELEMENT
#define ELEMENT uint
#endif
#define TILE (32 * 33 + 16)

kernel void read_strided(global const ELEMENT* in, global ELEMENT* out, int stride, int rounds) {
  local volatile ELEMENT tile[TILE];
  for (uint i = get_local_id(0); i < TILE; i += get_local_size(0)) tile[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  local volatile ELEMENT* mine = tile + get_local_id(0) % 32 * stride;
  ELEMENT sum = 0;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < 16; ++k) sum += mine[k];
  }
  out[get_global_id(0)] = sum;
}

// Work-items that write to one element all write the same value, so their order does not matter.
kernel void write_strided(global const ELEMENT* in, global ELEMENT* out, int stride, int rounds) {
  local volatile ELEMENT tile[TILE];
  const uint first = get_local_id(0) % 32 * stride;
  const ELEMENT value = in[0] + first;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < 16; ++k) tile[first + k] = value + k;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[first + get_group_id(0) % 16];
}

// The cures. Lanes read down a column of a 32x32 tile, which lies in a single bank unless the rows are
// padded to a pitch of 33, or each row's columns are swizzled by XOR with the row.
uint place(uint row, uint column, int pitch, int swizzle) { return row * pitch + (column ^ (row & swizzle)); }

kernel void read_columns(global const uint* in, global uint* out, int pitch, int swizzle, int rounds) {
  local volatile uint tile[TILE];
  for (uint i = get_local_id(0); i < 32 * 32; i += get_local_size(0))
    tile[place(i / 32, i % 32, pitch, swizzle)] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  uint sum = 0;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int column = 0; column < 16; ++column)
      sum += tile[place(get_local_id(0) % 32, column, pitch, swizzle)];
  }
  out[get_global_id(0)] = sum;
}
