// The tuned tensor error for a GPU. See tensor_error.cl for the layout.
//
// A group stages several candidates, with loads that are all on their way at once. A work-item
// then takes one ij and K_EACH values of k, and keeps every sum for them in registers, so that a load from
// local memory feeds many FMAs. Sums start at minus their target, which keeps them accurate near zero.

#ifndef N
#define N 3
#define M 23
#define K_EACH 3  // divides N
#define GROUP 128
#define CANDIDATES 14  // for each group, which has LANES work-items for each
#endif
#define ENTRIES (N * N)
#define LENGTH (M * ENTRIES)
#define LANES (ENTRIES * N / K_EACH)
#define ROWS (K_EACH * N)

// Candidates are staged on 16-byte boundaries, so that they can be read four floats at a time. With an
// even N they lie on such boundaries already, and are loaded like that too.
#if N % 2
typedef float unit;
#define STRIDE \
  ((LENGTH + 3) / 8 * 8 + 4)  // an odd number of float4s, so that candidates start in different banks
#else
typedef float4 unit;
#define STRIDE LENGTH
#endif
#define UNIT_FLOATS (N % 2 ? 1 : 4)
#define UNITS (LENGTH / UNIT_FLOATS)
#define LOADS ((CANDIDATES * UNITS + GROUP - 1) / GROUP)

typedef struct {
  float a[STRIDE * CANDIDATES], b[STRIDE * CANDIDATES], c[STRIDE * CANDIDATES];
} __attribute__((aligned(16))) Staged;

// Where the group's unit number `turn * GROUP + lane` goes. Most turns lie within one candidate.
__attribute__((always_inline)) uint place(uint turn, uint lane) {
  const uint index = turn * GROUP + lane;
  const bool is_split = turn * GROUP / UNITS != (turn * GROUP + GROUP - 1) / UNITS;
  return index + (is_split ? index / UNITS : turn * GROUP / UNITS) * (STRIDE - LENGTH);
}

__attribute__((always_inline)) float element(local const float* aligned, int e) {
  const float4 four = ((local const float4*)aligned)[e / 4];
  return e % 4 == 0 ? four.x : e % 4 == 1 ? four.y : e % 4 == 2 ? four.z : four.w;
}

// Adds `count` products, from one whose number is a multiple of 4.
__attribute__((always_inline)) void add_products(float t[ROWS][ENTRIES], local const float* a,
                                                 local const float* b, local const float* c,
                                                 const int count) {
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    if (r >= count) continue;
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
      const int e = r * ENTRIES + row;
      const float ab = a[r * ENTRIES] * (((K_EACH == N) | (ROWS % 4 == 0)) ? element(b, e) : b[e]);
#pragma unroll
      for (int mn = 0; mn < ENTRIES; ++mn) t[row][mn] += ab * element(c, r * ENTRIES + mn);
    }
  }
}

__attribute__((always_inline)) float my_part(local const Staged* staged, int candidate, int ij, int first_k) {
  local const float* a = staged->a + candidate * STRIDE + ij;
  local const float* b = staged->b + candidate * STRIDE + first_k * N;
  local const float* c = staged->c + candidate * STRIDE;
  float t[ROWS][ENTRIES];
#pragma unroll
  for (int e = 0; e < ROWS * ENTRIES; ++e) {
    const int row = e / ENTRIES, mn = e % ENTRIES;
    t[row][mn] = row % N == mn / N && first_k + row / N == ij % N && mn % N == ij / N ? -1.0f : 0.0f;
  }
  const int whole = M / 4 * 4 * ENTRIES;
  add_products(t, a + whole, b + whole, c + whole, M % 4);
#pragma unroll 1
  for (int e = 0; e < whole; e += 4 * ENTRIES) add_products(t, a + e, b + e, c + e, 4);

  float4 parts = 0;
#pragma unroll
  for (int e = 0; e < ROWS * ENTRIES; ++e) {
    const float miss = t[e / ENTRIES][e % ENTRIES];
    parts = (float4)(parts.yzw, parts.x + miss * miss);
  }
  return parts.x + parts.y + parts.z + parts.w;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tuned(global const unit* restrict a,
                                                                     global const unit* restrict b,
                                                                     global const unit* restrict c,
                                                                     global float* restrict errors,
                                                                     int batch) {
  local Staged staged;
  local float parts[GROUP];
  const uint lane = get_local_id(0), first = get_group_id(0) * CANDIDATES,
             count = min((uint)CANDIDATES, batch - first);
  const size_t start = (size_t)first * UNITS + lane;
  global const unit* const from[3] = {a + start, b + start, c + start};
  local unit* const to[3] = {(local unit*)staged.a, (local unit*)staged.b, (local unit*)staged.c};

  if (count == CANDIDATES) {
    unit loaded[3 * LOADS];
#pragma unroll
    for (uint k = 0; k < 3 * LOADS; ++k) {
      if (k / 3 + 1 < LOADS || k / 3 * GROUP + lane < CANDIDATES * UNITS)
        loaded[k] = from[k % 3][k / 3 * GROUP];
    }
#pragma unroll
    for (uint k = 0; k < 3 * LOADS; ++k) {
      if (k / 3 + 1 < LOADS || k / 3 * GROUP + lane < CANDIDATES * UNITS)
        to[k % 3][place(k / 3, lane)] = loaded[k];
    }
  } else {
    for (uint turn = 0; turn * GROUP + lane < count * UNITS; ++turn) {
#pragma unroll
      for (int k = 0; k < 3; ++k) to[k][place(turn, lane)] = from[k][turn * GROUP];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (lane < count * LANES)
    parts[lane] = my_part(&staged, lane / LANES, lane % ENTRIES, lane % LANES / ENTRIES * K_EACH);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (lane >= count) return;
  float error = 0;
#pragma unroll
  for (int k = 0; k < LANES; ++k) error += parts[lane * LANES + k];
  errors[first + lane] = error;
}
