// The tuned tensor error for a GPU. See tensor_error.cl for the layout. It adds to `register_tiles` of
// tensor_error_groups.cl:
//
//   1. A group stages several candidates, with all its loads in flight at once.
//   2. A work-item takes one ij and K_EACH values of k, and keeps every sum for them in registers. The sums
//      start at minus their target, which keeps them accurate near zero.
//   3. It reads local memory 16 bytes at a time, so that one load feeds many FMAs.
//   4. One work-item per candidate adds up the parts.

#ifndef N
#define N 3
#define M 23
#define K_EACH 3
#define GROUP 128
#define CANDIDATES 14  // per group
#endif
#define ENTRIES (N * N)
#define LENGTH (M * ENTRIES)
#define ITEMS (ENTRIES * N / K_EACH)  // work-items per candidate
#define ROWS (K_EACH * N)             // values of kl per work-item
#if N % K_EACH != 0
#error "K_EACH must divide N"
#endif
#if CANDIDATES * ITEMS > GROUP
#error "the group is too small for its candidates"
#endif

// Staged candidates lie STRIDE floats apart, on 16-byte boundaries. With an even N they lie on such
// boundaries already, and are copied a float4 at a time. With an odd N they are copied by floats, and padded
// to an odd number of float4s, so that they start in different banks:
//
//   global   [ LENGTH )[ LENGTH )[ LENGTH )
//   local    [ LENGTH )..[ LENGTH )..[ LENGTH )..
#if N % 2 == 0
typedef float4 chunk;
#define CHUNKS (LENGTH / 4)  // per candidate and array
#define STRIDE LENGTH
#else
typedef float chunk;
#define CHUNKS LENGTH
#define STRIDE (((LENGTH + 3) / 8) * 8 + 4)
#endif
#define PASSES ((CANDIDATES * CHUNKS + GROUP - 1) / GROUP)  // of one chunk per work-item and array

typedef struct {
  float a[STRIDE * CANDIDATES], b[STRIDE * CANDIDATES], c[STRIDE * CANDIDATES];
} __attribute__((aligned(16))) Staged;

// Where the group's chunk number `pass * GROUP + local_id` goes: past the padding of the candidates before
// it. Most passes lie within one candidate, whose number is then a constant and needs no division.
__attribute__((always_inline)) uint place(uint pass, uint local_id) {
  const uint index = pass * GROUP + local_id;
  const bool is_split = pass * GROUP / CHUNKS != (pass * GROUP + GROUP - 1) / CHUNKS;
  const uint candidate = is_split ? index / CHUNKS : pass * GROUP / CHUNKS;
  return index + candidate * (STRIDE - LENGTH);
}

// Only the last pass can reach beyond the group's candidates.
#define HAS_CHUNK(pass, local_id) ((pass) + 1 < PASSES || (pass)*GROUP + (local_id) < CANDIDATES * CHUNKS)

// 3. aligned[e], as part of a float4. With e a constant, the compiler loads each float4 once.
__attribute__((always_inline)) float element(local const float* aligned, int e) {
  const float4 four = ((local const float4*)aligned)[e / 4];
  return e % 4 == 0 ? four.x : e % 4 == 1 ? four.y : e % 4 == 2 ? four.z : four.w;
}

// A work-item's part of B starts a multiple of ROWS floats in, which is not always on a float4.
#if K_EACH == N || ROWS % 4 == 0
#define ELEMENT_OF_B(b, e) element(b, e)
#else
#define ELEMENT_OF_B(b, e) (b)[e]
#endif

// Adds `count` products, at most four. Four products are whole float4s whatever N is.
__attribute__((always_inline)) void add_products(float t[ROWS][ENTRIES], local const float* a,
                                                 local const float* b, local const float* c,
                                                 const int count) {
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    if (r >= count) continue;
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
      const float ab = a[r * ENTRIES] * ELEMENT_OF_B(b, r * ENTRIES + row);
#pragma unroll
      for (int mn = 0; mn < ENTRIES; ++mn) t[row][mn] += ab * element(c, r * ENTRIES + mn);
    }
  }
}

// 2. t[row][mn] is the sum for k = first_k + row / N and l = row % N.
__attribute__((always_inline)) float my_part(local const Staged* staged, int candidate, int ij, int first_k) {
  local const float* a = staged->a + candidate * STRIDE + ij;
  local const float* b = staged->b + candidate * STRIDE + first_k * N;
  local const float* c = staged->c + candidate * STRIDE;
  float t[ROWS][ENTRIES];
#pragma unroll
  for (int e = 0; e < ROWS * ENTRIES; ++e) {
    const int row = e / ENTRIES, mn = e % ENTRIES;
    // The target is 1 where l = m, k = j and n = i.
    t[row][mn] = row % N == mn / N && first_k + row / N == ij % N && mn % N == ij / N ? -1.0f : 0.0f;
  }

  // The M % 4 products left over go first, where the compiler still knows which sums are zero.
  const int whole = (M / 4) * 4 * ENTRIES;
  add_products(t, a + whole, b + whole, c + whole, M % 4);
#pragma unroll 1
  for (int e = 0; e < whole; e += 4 * ENTRIES) add_products(t, a + e, b + e, c + e, 4);

  // The squares rotate through four sums, so that no FMA waits for the one before it.
  float4 parts = 0;
#pragma unroll
  for (int e = 0; e < ROWS * ENTRIES; ++e) {
    const float miss = t[e / ENTRIES][e % ENTRIES];
    parts = (float4)(parts.yzw, parts.x + miss * miss);
  }
  return parts.x + parts.y + parts.z + parts.w;
}

#define TUNED kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

TUNED tuned(global const chunk* restrict a, global const chunk* restrict b, global const chunk* restrict c,
            global float* restrict errors, int batch) {
  local Staged staged;
  local float parts[GROUP];
  const uint local_id = get_local_id(0), first = get_group_id(0) * CANDIDATES;
  const uint count = min((uint)CANDIDATES, batch - first);

  // 1.
  const size_t start = (size_t)first * CHUNKS + local_id;
  global const chunk* const from[3] = {a + start, b + start, c + start};
  local chunk* const to[3] = {(local chunk*)staged.a, (local chunk*)staged.b, (local chunk*)staged.c};
  if (count == CANDIDATES) {
    // Every load is issued before the first store. Load k is of pass k / 3 and array k % 3.
    chunk loaded[3 * PASSES];
#pragma unroll
    for (uint k = 0; k < 3 * PASSES; ++k) {
      if (HAS_CHUNK(k / 3, local_id)) loaded[k] = from[k % 3][(k / 3) * GROUP];
    }
#pragma unroll
    for (uint k = 0; k < 3 * PASSES; ++k) {
      if (HAS_CHUNK(k / 3, local_id)) to[k % 3][place(k / 3, local_id)] = loaded[k];
    }
  } else {
    // Only the batch's last group can have fewer candidates, so a plain loop will do.
    for (uint pass = 0; pass * GROUP + local_id < count * CHUNKS; ++pass) {
#pragma unroll
      for (int k = 0; k < 3; ++k) to[k][place(pass, local_id)] = from[k][pass * GROUP];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // 2 and 3. From the fastest to the slowest, local_id counts ij, then first_k, then the candidate.
  if (local_id < count * ITEMS) {
    const int candidate = local_id / ITEMS, ij = local_id % ENTRIES;
    const int first_k = ((local_id % ITEMS) / ENTRIES) * K_EACH;
    parts[local_id] = my_part(&staged, candidate, ij, first_k);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // 4.
  if (local_id >= count) return;
  float error = 0;
#pragma unroll
  for (int k = 0; k < ITEMS; ++k) error += parts[local_id * ITEMS + k];
  errors[first + local_id] = error;
}
