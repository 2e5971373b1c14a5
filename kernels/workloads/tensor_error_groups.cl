// The tensor error with a work-group per candidate. The group copies the candidate into local memory with
// coalesced loads, splits the work, and adds up the parts. See tensor_error.cl for the layout.
//
//   1. group_each      a row of sums per work-item
//   2. register_tiles  N rows of sums, which share their loads
//   3. gram            another formula, with fewer operations and less accuracy
//
// The tuned kernels follow in tensor_error_gpu.cl and tensor_error_cpu.cl.

#ifndef N
#define N 2
#define M 7
#define GROUP 32
#endif
#define ENTRIES (N * N)
#define LENGTH (M * ENTRIES)
#define PITCH (ENTRIES | 1)  // odd, so that the rows of `gram` start in different banks

// Whether j = k, l = m and n = i.
#define IS_TARGET(ij, kl, mn) ((ij) % N == (kl) / N && (mn) == ((kl) % N) * N + (ij) / N)

typedef struct {
  float a[M][PITCH], b[M][PITCH], c[M][PITCH];
  float parts[GROUP];
} Staged;

void stage(local Staged* staged, global const float* a, global const float* b, global const float* c) {
  for (int e = get_local_id(0); e < LENGTH; e += GROUP) {
    staged->a[e / ENTRIES][e % ENTRIES] = a[get_group_id(0) * LENGTH + e];
    staged->b[e / ENTRIES][e % ENTRIES] = b[get_group_id(0) * LENGTH + e];
    staged->c[e / ENTRIES][e % ENTRIES] = c[get_group_id(0) * LENGTH + e];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// A tree of additions, for a group of any size.
void add_up(local float* parts, float part, global float* errors) {
  const int local_id = get_local_id(0);
  parts[local_id] = part;
  for (int left = GROUP; left > 1; left = (left + 1) / 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (local_id < left / 2) parts[local_id] += parts[local_id + (left + 1) / 2];
  }
  if (local_id == 0) errors[get_group_id(0)] = parts[0];
}

// A work-item takes one ij and `rows` values of kl at a time, and every mn for them.
__attribute__((always_inline)) float my_part(local const Staged* staged, const int rows) {
  float part = 0;
  for (int task = get_local_id(0) * rows; task < ENTRIES * ENTRIES; task += GROUP * rows) {
    const int ij = task / ENTRIES, first_kl = task % ENTRIES;
    float t[N][ENTRIES] = {{0}};
    for (int r = 0; r < M; ++r) {
#pragma unroll
      for (int row = 0; row < N; ++row) {
        if (row >= rows) continue;
        const float ab = staged->a[r][ij] * staged->b[r][first_kl + row];
#pragma unroll
        for (int mn = 0; mn < ENTRIES; ++mn) t[row][mn] += ab * staged->c[r][mn];
      }
    }
#pragma unroll
    for (int k = 0; k < N * ENTRIES; ++k) {
      const int row = k / ENTRIES, mn = k % ENTRIES, kl = first_kl + row;
      const float miss = t[row][mn] - IS_TARGET(ij, kl, mn);
      if (row < rows) part += miss * miss;
    }
  }
  return part;
}

// 1. One load from local memory for every FMA.
kernel void group_each(global const float* a, global const float* b, global const float* c,
                       global float* errors, int batch) {
  local Staged staged;
  stage(&staged, a, b, c);
  add_up(staged.parts, my_part(&staged, 1), errors);
}

// 2. A tile of N x ENTRIES sums in registers, so that each load of C feeds N FMAs.
kernel void register_tiles(global const float* a, global const float* b, global const float* c,
                           global float* errors, int batch) {
  local Staged staged;
  stage(&staged, a, b, c);
  add_up(staged.parts, my_part(&staged, N), errors);
}

// 3. The square multiplied out:
//
//   sum over r,s of <Ar,As><Br,Bs><Cr,Cs> - 2 sum over r of trace(Ar Br Cr) + N^3
//
// It needs the fewest operations, but near a solution its terms cancel, and a float keeps only noise.
kernel void gram(global const float* a, global const float* b, global const float* c, global float* errors,
                 int batch) {
  local Staged staged;
  stage(&staged, a, b, c);
  float part = get_local_id(0) == 0 ? N * ENTRIES : 0;
  // The pair (r, r + gap) stands for its mirror image too, unless it is its own or both are visited.
  for (int pair = get_local_id(0); pair < M * (M / 2 + 1); pair += GROUP) {
    const int r = pair % M, gap = pair / M, s = (r + gap) % M;
    float aa = 0, bb = 0, cc = 0;
#pragma unroll
    for (int e = 0; e < ENTRIES; ++e) {
      aa += staged.a[r][e] * staged.a[s][e];
      bb += staged.b[r][e] * staged.b[s][e];
      cc += staged.c[r][e] * staged.c[s][e];
    }
    part += (gap == 0 || 2 * gap == M ? 1 : 2) * aa * bb * cc;
  }
  for (int r = get_local_id(0); r < M; r += GROUP) {
    // The trace is the sum of A[i][j] B[j][l] C[l][i], and ijl = (i * N + j) * N + l.
#pragma unroll
    for (int ijl = 0; ijl < N * ENTRIES; ++ijl) {
      const int ij = ijl / N, jl = ijl % ENTRIES, li = (ijl % N) * N + ijl / ENTRIES;
      part -= 2 * staged.a[r][ij] * staged.b[r][jl] * staged.c[r][li];
    }
  }
  add_up(staged.parts, part, errors);
}
