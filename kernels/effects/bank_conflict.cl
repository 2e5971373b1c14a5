// The lanes of a warp touch local memory `stride` elements apart, ACCESSES times per round. The tile is
// volatile so that every access is really made, and the stride is an argument so that every stride runs
// the same instructions. With 4-byte elements, the first access of a round goes to these banks:
//
//   lane        0  1  2  3 ... 16 17 ... 31
//   stride 1    0  1  2  3 ... 16 17 ... 31   no conflict
//   stride 2    0  2  4  6 ...  0  2 ... 30   2-way bank conflict
//   stride 32   0  0  0  0 ...  0  0 ...  0   32-way bank conflict
//   stride 33   0  1  2  3 ... 16 17 ... 31   no conflict

#ifndef ELEMENT
#define ELEMENT uint
#endif
#ifndef BANKS
#define BANKS 32  // and the lanes of a warp
#define ACCESSES 16
#define TILE_ELEMENTS (BANKS * (BANKS + 1) + ACCESSES)
#endif
#if TILE_ELEMENTS < BANKS * (BANKS + 1) + ACCESSES
#error "the tile must hold the accesses of every lane at a stride of BANKS + 1"
#endif
#if ACCESSES > BANKS
#error "read_columns reads ACCESSES of a row's BANKS columns"
#endif

kernel void read_strided(global const ELEMENT* in, global ELEMENT* out, int stride, int rounds) {
  local volatile ELEMENT tile[TILE_ELEMENTS];
  for (uint i = get_local_id(0); i < TILE_ELEMENTS; i += get_local_size(0)) tile[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  local volatile ELEMENT* mine = tile + (get_local_id(0) % BANKS) * stride;
  ELEMENT sum = 0;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < ACCESSES; ++k) sum += mine[k];
  }
  out[get_global_id(0)] = sum;
}

// Work-items that write to one element all write the same value, so their order does not matter.
kernel void write_strided(global const ELEMENT* in, global ELEMENT* out, int stride, int rounds) {
  local volatile ELEMENT tile[TILE_ELEMENTS];
  const uint first = (get_local_id(0) % BANKS) * stride;
  const ELEMENT value = in[0] + first;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < ACCESSES; ++k) tile[first + k] = value + k;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[first + get_group_id(0) % ACCESSES];
}

// The fixes. Lanes read down a column of a square tile, which lies in a single bank unless the rows are
// padded by one word, or each row's columns are swizzled by XOR with the row. Each element's bank, if
// there were four:
//
//   plain     padded    swizzled
//   0 1 2 3   0 1 2 3   0 1 2 3
//   0 1 2 3   1 2 3 0   1 0 3 2
//   0 1 2 3   2 3 0 1   2 3 0 1
//   0 1 2 3   3 0 1 2   3 2 1 0
uint place(uint row, uint column, int pitch, int swizzle) { return row * pitch + (column ^ (row & swizzle)); }

kernel void read_columns(global const uint* in, global uint* out, int pitch, int swizzle, int rounds) {
  local volatile uint tile[TILE_ELEMENTS];
  for (uint i = get_local_id(0); i < BANKS * BANKS; i += get_local_size(0))
    tile[place(i / BANKS, i % BANKS, pitch, swizzle)] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  uint sum = 0;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int column = 0; column < ACCESSES; ++column)
      sum += tile[place(get_local_id(0) % BANKS, column, pitch, swizzle)];
  }
  out[get_global_id(0)] = sum;
}
