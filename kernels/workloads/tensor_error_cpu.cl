// The tuned tensor error for a CPU. See tensor_error.cl for the layout. A work-item takes 16 candidates,
// one per lane of a vector, so that every lane is busy whatever N is.
//
//   1. It transposes them into a structure of arrays, in its cache. Narrower vectors get one for each part
//      of the 16.
//   2. It prefetches a later work-item's candidates, a few cache lines per tile of sums.
//   3. It keeps a tile of L_EACH x MN_EACH sums in registers. They start at minus their target, which keeps
//      them accurate near zero. Consecutive tiles differ in A alone, so B and C stay in the L1 cache.
//   4. It adds their squares to the error.

#ifndef N
#define N 3
#define M 23
#define L_EACH 3
#define MN_EACH 9
#define FLOATS float16
#define UNROLL 1  // of the loop over the products
#endif
#define ENTRIES (N * N)
#define LENGTH (M * ENTRIES)
#define PITCH (ENTRIES | 1)  // odd, or one entry of all the products would share a few sets of the cache
#define PARTS ((int)(sizeof(float16) / sizeof(FLOATS)))
#define TILES (PARTS * ENTRIES * (ENTRIES / L_EACH) * (ENTRIES / MN_EACH))
#define ITEMS_AHEAD ((64 + LENGTH - 1) / LENGTH)  // 4 KiB of each array, or more
#if N % L_EACH != 0 || (MN_EACH != N && MN_EACH != ENTRIES)
#error "L_EACH must divide N, and MN_EACH be N or N * N"
#endif

#include "../cpu.h"

typedef FLOATS Factor[PARTS][M * PITCH + 20];  // with room for a last block of 16, and its padding

// Where element e of a candidate goes.
#define PLACE(e) ((e) + ((e) / ENTRIES) * (PITCH - ENTRIES))

// 1. `left` candidates remain from `from` on. Whole blocks read past a candidate's end, so the batch's last
// candidates are moved one float at a time.
__attribute__((always_inline)) void transpose_candidates(Factor to, global const float* from, long left) {
  if (left * LENGTH < 16 * LENGTH + 16) {
    for (int k = 0; k < 16 * LENGTH; ++k) {
      const int lane = k % 16, e = k / 16;
      ((float*)&to[lane / (16 / PARTS)][PLACE(e)])[lane % (16 / PARTS)] =
          lane < left ? from[lane * LENGTH + e] : 0;
    }
    return;
  }
  // Sixteen registers of eight floats cannot hold a block of 16x16.
  for (int part = 0; PARTS == 2 && part < PARTS; ++part) {
#pragma unroll 8
    for (size_t e = 0; e < LENGTH; e += 4) {
      float8 block[4];
      load_columns(from + 8 * part * LENGTH + e, LENGTH, block);
#pragma unroll
      for (int k = 0; k < 4; ++k) *(float8*)&to[part][PLACE(e + k)] = block[k];
    }
  }
#pragma unroll 1
  for (size_t e = 0; PARTS != 2 && e < LENGTH; e += 16) {
    float16 block[16];
#pragma unroll
    for (int lane = 0; lane < 16; ++lane)
      block[lane] = *(global const unaligned16*)(from + lane * LENGTH + e);
    transpose_block(block);
#pragma unroll
    for (int k = 0; k < 16 * PARTS; ++k) to[k % PARTS][PLACE(e + k / PARTS)] = ((const FLOATS*)block)[k];
  }
}

// 3 and 4. The pointers are at the tile's first entries. If `has_target`, t[l][mn] has one where l = m and n
// = i.
__attribute__((always_inline)) FLOATS tile_error(const FLOATS* a, const FLOATS* b, const FLOATS* c,
                                                 bool has_target, int first_l, int first_m, int i) {
  FLOATS t[L_EACH][MN_EACH] = {{0}};
  if (has_target) {
#pragma unroll
    for (int e = 0; e < L_EACH * MN_EACH; ++e) {
      const int l = e / MN_EACH, mn = e % MN_EACH;
      t[l][mn] = first_l + l == first_m + mn / N && mn % N == i ? -1.0f : 0.0f;
    }
  }
#pragma unroll UNROLL
  for (long r = 0; r < M * PITCH; r += PITCH) {
#pragma unroll
    for (int e = 0; e < L_EACH * MN_EACH; ++e) {
      const int l = e % L_EACH, mn = e / L_EACH;
      t[l][mn] += a[r] * b[r + l] * c[r + mn];
    }
  }
  FLOATS error = 0;
#pragma unroll
  for (int l = 0; l < L_EACH; ++l) {
    FLOATS row = t[l][0] * t[l][0];
#pragma unroll
    for (int mn = 1; mn < MN_EACH; ++mn) row += t[l][mn] * t[l][mn];
    error = l == 0 ? row : error + row;
  }
  return error;
}

kernel void tuned(global const float* restrict a, global const float* restrict b,
                  global const float* restrict c, global float* restrict errors, int batch) {
  const long first = get_global_id(0) * 16;
  Factor as, bs, cs;
  transpose_candidates(as, a + first * LENGTH, batch - first);
  transpose_candidates(bs, b + first * LENGTH, batch - first);
  transpose_candidates(cs, c + first * LENGTH, batch - first);

  FLOATS parts[PARTS];
  long ahead = (first + 16 * ITEMS_AHEAD) * LENGTH;
  for (int part = 0; part < PARTS; ++part) {
    FLOATS error = 0;
    for (uint mn = 0; mn < ENTRIES; mn += MN_EACH) {
      for (uint kl = 0; kl < ENTRIES; kl += L_EACH) {
#pragma unroll 1
        for (uint ij = 0; ij < ENTRIES; ++ij) {
          // 2. They fill LENGTH lines per array.
#pragma unroll
          for (int line = 0; line < (LENGTH + TILES - 1) / TILES; ++line, ahead += 16) {
            PREFETCH(a + ahead);
            PREFETCH(b + ahead);
            PREFETCH(c + ahead);
          }
          error += tile_error(as[part] + ij, bs[part] + kl, cs[part] + mn, ij % N == kl / N,
                              L_EACH == N ? 0 : kl % N, mn / N, ij / N);
        }
      }
    }
    parts[part] = error;
  }
  for (int lane = 0; lane < 16 && first + lane < batch; ++lane) errors[first + lane] = ((float*)parts)[lane];
}
