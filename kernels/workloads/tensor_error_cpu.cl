// The tuned tensor error for a CPU. See tensor_error.cl for the layout. A work-item takes 16 candidates,
// one per lane of a vector, so that every lane is busy whatever N is.
//
//   1. It transposes them into a structure of arrays, in its cache.
//   2. It prefetches the next 16 candidates, a few cache lines per tile of sums.
//   3. It keeps a tile of N x MN_EACH sums in registers. They start at minus their target, which keeps them
//      accurate near zero.
//   4. It adds their squares to the error.

#ifndef N
#define N 3
#define M 23
#define MN_EACH 9
#endif
#define ENTRIES (N * N)
#define LENGTH (M * ENTRIES)
#define ROOM (((LENGTH + 15) / 16) * 16)  // LENGTH in whole blocks of 16
#if ENTRIES % MN_EACH != 0
#error "MN_EACH must divide N * N"
#endif

#include "../cpu.h"

// 1. `left` candidates remain from `from` on. Whole blocks read past a candidate's end, so the batch's last
// candidates are moved one float at a time.
void transpose_candidates(float16 to[ROOM], global const float* from, long left) {
  if (left * LENGTH < 15 * LENGTH + ROOM) {
    for (int e = 0; e < 16 * LENGTH; ++e)
      ((float*)to)[e] = e % 16 < left ? from[(e % 16) * LENGTH + e / 16] : 0;
    return;
  }
  for (int e = 0; e < LENGTH; e += 16) {
    float16 block[16];
#pragma unroll
    for (int lane = 0; lane < 16; ++lane)
      block[lane] = *(global const unaligned16*)(from + lane * LENGTH + e);
    transpose_block(block);
#pragma unroll
    for (int i = 0; i < 16; ++i) to[e + i] = block[i];
  }
}

kernel void tuned(global const float* restrict a, global const float* restrict b,
                  global const float* restrict c, global float* restrict errors, int batch) {
  const long first = get_global_id(0) * 16;
  float16 as[ROOM], bs[ROOM], cs[ROOM];
  transpose_candidates(as, a + first * LENGTH, batch - first);
  transpose_candidates(bs, b + first * LENGTH, batch - first);
  transpose_candidates(cs, c + first * LENGTH, batch - first);

  float16 error[1] = {0};  // an array, so that its lanes can be indexed at the end
  long ahead = (first + 16) * LENGTH;
  for (int first_mn = 0; first_mn < ENTRIES; first_mn += MN_EACH) {
    for (int ijk = 0; ijk < ENTRIES * N; ++ijk) {
      const int ij = ijk / N, k = ijk % N;
      // 2. They fill LENGTH lines per array, shared out over the N * ENTRIES * ENTRIES / MN_EACH tiles.
      for (int line = 0; line <= M * MN_EACH / (ENTRIES * N); ++line, ahead += 16) {
        PREFETCH(a + ahead);
        PREFETCH(b + ahead);
        PREFETCH(c + ahead);
      }

      // 3. t[l][mn] has a target of 1 where j = k, l = m and n = i.
      float16 t[N][MN_EACH];
#pragma unroll
      for (int e = 0; e < N * MN_EACH; ++e) {
        const int l = e / MN_EACH, mn = first_mn + e % MN_EACH;
        t[l][e % MN_EACH] = k == ij % N && mn == l * N + ij / N ? -1.0f : 0.0f;
      }
#pragma unroll 1
      for (int r = 0; r < M; ++r) {
#pragma unroll
        for (int e = 0; e < N * MN_EACH; ++e) {
          const int l = e % N, mn = e / N;
          t[l][mn] += as[r * ENTRIES + ij] * bs[r * ENTRIES + k * N + l] * cs[r * ENTRIES + first_mn + mn];
        }
      }

      // 4.
#pragma unroll
      for (int l = 0; l < N; ++l) {
        float16 part = 0;
#pragma unroll
        for (int mn = 0; mn < MN_EACH; ++mn) part += t[l][mn] * t[l][mn];
        error[0] += part;
      }
    }
  }
  for (int lane = 0; lane < 16 && first + lane < batch; ++lane) errors[first + lane] = ((float*)error)[lane];
}
