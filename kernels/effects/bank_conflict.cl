// The lanes of a warp touch local memory `stride` elements apart, ACCESSES times per round. The stride is an
// argument, so that every stride runs the same instructions. `round & zero` is 0, but no compiler can know
// that, so every round's accesses are really made. With 32 banks and 4-byte elements, the first access of a
// round goes to these banks:
//
//   lane        0  1  2  3 ... 16 17 ... 31
//   stride 1    0  1  2  3 ... 16 17 ... 31   no conflict
//   stride 2    0  2  4  6 ...  0  2 ... 30   2-way bank conflict
//   stride 32   0  0  0  0 ...  0  0 ...  0   32-way bank conflict
//   stride 33   0  1  2  3 ... 16 17 ... 31   no conflict

#ifndef ELEMENT
#define ELEMENT uint
#endif
#ifndef PLACES
#define PLACES 32  // that neighbouring lanes share out
#define ACCESSES 16
#define SPACING 2  // between a round's accesses, so that no two merge into a wider one
#define TILE_ELEMENTS (PLACES * (PLACES + 1) + ACCESSES * SPACING)
#endif
#if TILE_ELEMENTS < PLACES * (PLACES + 1) + ACCESSES * SPACING
#error "the tile must hold the accesses of every lane at a stride of PLACES + 1"
#endif
#if ACCESSES * SPACING > PLACES
#error "read_columns reads ACCESSES of a row's PLACES columns"
#endif

kernel void read_strided(global const ELEMENT* in, global ELEMENT* out, int stride, int rounds, int zero) {
  local ELEMENT tile[TILE_ELEMENTS];
  for (uint i = get_local_id(0); i < TILE_ELEMENTS; i += get_local_size(0)) tile[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint first = (get_local_id(0) % PLACES) * stride;
  ELEMENT sum = 0;
  for (int round = 0; round < rounds; ++round) {
    local const ELEMENT* mine = tile + first + (round & zero);
#pragma unroll
    for (int k = 0; k < ACCESSES; ++k) sum += mine[k * SPACING];
  }
  out[get_global_id(0)] = sum;
}

// Work-items that write to one element all write the same value, so their order does not matter.
kernel void write_strided(global const ELEMENT* in, global ELEMENT* out, int stride, int rounds, int zero) {
  local ELEMENT tile[TILE_ELEMENTS];
  const uint first = (get_local_id(0) % PLACES) * stride;
  const ELEMENT value = in[0] + first;
  for (int round = 0; round < rounds; ++round) {
    local ELEMENT* mine = tile + first + (round & zero);
#pragma unroll
    for (int k = 0; k < ACCESSES; ++k) mine[k * SPACING] = value + k * SPACING;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[first + (get_group_id(0) % ACCESSES) * SPACING];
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

kernel void read_columns(global const uint* in, global uint* out, int pitch, int swizzle, int rounds,
                         int zero) {
  local uint tile[TILE_ELEMENTS];
  for (uint i = get_local_id(0); i < PLACES * PLACES; i += get_local_size(0))
    tile[place(i / PLACES, i % PLACES, pitch, swizzle)] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint row = get_local_id(0) % PLACES;
  uint sum = 0;
  for (int round = 0; round < rounds; ++round) {
    local const uint* same_tile = tile + (round & zero);
#pragma unroll
    for (int k = 0; k < ACCESSES; ++k) sum += same_tile[place(row, k * SPACING, pitch, swizzle)];
  }
  out[get_global_id(0)] = sum;
}
