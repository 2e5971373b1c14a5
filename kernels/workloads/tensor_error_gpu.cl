// The tuned tensor error for a GPU. See tensor_error.cl for the layout. It adds to `register_tiles` of
// tensor_error_groups.cl:
//
//   1. A group stages several candidates, 16 bytes at a time, with all its loads in flight at once.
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
#define STEP 4         // products in a round of the loop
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
#if N % 2 != 0 && STEP % 4 != 0
#error "with an odd N, only four products are whole float4s"
#endif

// With an odd N, every fourth product starts on a float4, wherever its candidate does. The loop starts at the
// first of those, up to SLACK products in, and the products around it are read float by float:
//
//   float4s      |...|...|...|...|...|...|...|...|...|...|...|...|...|...
//   products        [   0   )[   1   )[   2   )[   3   )[   4   )[   5   )
#define SLACK (N % 2 != 0 ? 3 : 0)
#define LOOPED (M < SLACK ? 0 : ((M - SLACK) / STEP) * STEP)  // products
#define CHUNKS ((CANDIDATES * LENGTH + SLACK + 3) / 4)        // staged float4s per array
#define PASSES ((CHUNKS + GROUP - 1) / GROUP)                 // of one chunk per work-item and array

#define B_IS_ALIGNED (K_EACH == N || ROWS % 4 == 0)  // a work-item's part starts a multiple of ROWS floats in

// 3. from[e], as part of a float4 if that is aligned. With e a constant, the compiler loads each float4 once.
__attribute__((always_inline)) float element(local const float* from, int e, const bool is_aligned) {
  if (!is_aligned) return from[e];
  const float4 four = ((local const float4*)from)[e / 4];
  return e % 4 == 0 ? four.x : e % 4 == 1 ? four.y : e % 4 == 2 ? four.z : four.w;
}

// Adds product r. Odd rows go backwards, so that every FMA shares an operand with the one before it.
__attribute__((always_inline)) void add_product(float t[ROWS][ENTRIES], local const float* a,
                                                local const float* b, local const float* c, const int r,
                                                const bool is_aligned) {
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    const float ab = a[r * ENTRIES] * element(b, r * ENTRIES + row, B_IS_ALIGNED ? is_aligned : false);
#pragma unroll
    for (int k = 0; k < ENTRIES; ++k) {
      const int mn = row % 2 == 0 ? k : ENTRIES - 1 - k;
      t[row][mn] = fma(element(c, r * ENTRIES + mn, is_aligned), ab, t[row][mn]);
    }
  }
}

// 2. t[row][mn] is the sum for k = first_k + row / N and l = row % N. The candidate starts `at` floats in.
__attribute__((always_inline)) float my_part(local const float4 staged[3][CHUNKS], uint at, int ij,
                                             int first_k) {
  local const float* a = (local const float*)staged[0] + at + ij;
  local const float* b = (local const float*)staged[1] + at + first_k * N;
  local const float* c = (local const float*)staged[2] + at;
  float t[ROWS][ENTRIES];
#pragma unroll
  for (int e = 0; e < ROWS * ENTRIES; ++e) {
    const int row = e / ENTRIES, mn = e % ENTRIES;
    // The target is 1 where l = m, k = j and n = i.
    t[row][mn] = row % N == mn / N && first_k + row / N == ij % N && mn % N == ij / N ? -1.0f : 0.0f;
  }

  // The products outside the loop go first, where the compiler still knows which sums are zero.
  const int before = SLACK ? -at % 4 : 0;
#pragma unroll
  for (int r = 0; r < M - LOOPED; ++r) {
    const int e = (r < before ? r : r + LOOPED) * ENTRIES;
    add_product(t, a + e, b + e, c + e, 0, !SLACK);
  }
  a += before * ENTRIES, b += before * ENTRIES, c += before * ENTRIES;
#pragma unroll 1
  for (int e = 0; e < LOOPED * ENTRIES; e += STEP * ENTRIES) {
#pragma unroll
    for (int r = 0; r < STEP; ++r) add_product(t, a + e, b + e, c + e, r, true);
  }

  // The squares rotate through four sums, so that no FMA waits for the one before it.
  float4 parts = 0;
#pragma unroll
  for (int e = 0; e < ROWS * ENTRIES; ++e) {
    const float miss = t[e / ENTRIES][e % ENTRIES];
    parts = (float4)(parts.yzw, parts.x + miss * miss);
  }
  return parts.x + parts.y + parts.z + parts.w;
}

// Only the last pass can reach beyond the group's candidates.
#define HAS_CHUNK(pass, local_id) ((pass) + 1 < PASSES || (pass)*GROUP + (local_id) < CHUNKS)

#define TUNED kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

TUNED tuned(global const float4* restrict a, global const float4* restrict b, global const float4* restrict c,
            global float* restrict errors, int batch) {
  local float4 staged[3][CHUNKS];
  local float parts[GROUP];
  const uint local_id = get_local_id(0), first = get_group_id(0) * CANDIDATES;
  const uint count = min((uint)CANDIDATES, batch - first);

  // 1. From the float4 that holds the first candidate's start.
  const size_t start = (size_t)first * LENGTH / 4;
  const uint lead = SLACK ? first * LENGTH % 4 : 0;
  global const float4* const from[3] = {a + start, b + start, c + start};
  if (start + CHUNKS <= (size_t)batch * LENGTH / 4) {
    // Every load is issued before the first store. Load k is of pass k / 3 and array k % 3.
    float4 loaded[3 * PASSES];
#pragma unroll
    for (uint k = 0; k < 3 * PASSES; ++k) {
      if (HAS_CHUNK(k / 3, local_id)) loaded[k] = from[k % 3][(k / 3) * GROUP + local_id];
    }
#pragma unroll
    for (uint k = 0; k < 3 * PASSES; ++k) {
      if (HAS_CHUNK(k / 3, local_id)) staged[k % 3][(k / 3) * GROUP + local_id] = loaded[k];
    }
  } else {
    // Only at the batch's end, so a plain loop will do.
#pragma unroll 1
    for (uint e = local_id; e < lead + count * LENGTH; e += GROUP) {
#pragma unroll
      for (int k = 0; k < 3; ++k) ((local float*)staged[k])[e] = ((global const float*)from[k])[e];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // 2 and 3. An H100 serves a 16-byte read faster when lanes share it in pairs. So each candidate has an even
  // number of neighbouring work-items, and those left over follow at the group's end.
  enum { kTogether = ITEMS - ITEMS % 2 };
  const bool is_left_over = kTogether < ITEMS && local_id >= kTogether * CANDIDATES;
  const uint candidate = is_left_over ? local_id - kTogether * CANDIDATES : local_id / kTogether;
  const uint item = is_left_over ? kTogether : local_id % kTogether;
  if (candidate < count) {
    parts[candidate * ITEMS + item] =
        my_part(staged, lead + candidate * LENGTH, item % ENTRIES, (item / ENTRIES) * K_EACH);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // 4.
  if (local_id >= count) return;
  float error = 0;
#pragma unroll
  for (int k = 0; k < ITEMS; ++k) error += parts[local_id * ITEMS + k];
  errors[first + local_id] = error;
}
