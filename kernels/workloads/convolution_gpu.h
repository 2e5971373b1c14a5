// What the tuned convolutions for a GPU share. A work-item takes COLUMNS adjacent outputs of several rows,
// with no tile. It loads each input row once, and adds it to all its output rows that need it.

#ifndef FILTER
#define FILTER 3
#define COLUMNS 4
#define ROWS 4
#define SKIP 3
#define BY_VALUE 0
#define RAGGED 1  // 0 if every row starts on a multiple of VECTOR
#endif
#if COLUMNS % 2 != 0
#error "a work-item takes whole float2s"
#endif
#define HALO (FILTER - 1)
#define VECTOR (COLUMNS % 4 == 0 ? 4 : 2)  // floats in the widest access that stays aligned
#define LINE (COLUMNS + HALO + 2)          // room for a work-item's inputs of one row, in whole vectors

// NVIDIA's driver reads a `constant` pointer as global memory, and each weight then takes a register. Passed
// by value, a weight is an operand that the whole warp shares.
#if BY_VALUE
typedef struct {
  float at[FILTER * FILTER];
} Weights;
#define WEIGHT(j, i) weights.at[(j)*FILTER + (i)]
#else
#define Weights constant float*
#define WEIGHT(j, i) weights[(j)*FILTER + (i)]
#endif

// At the right edge it reads up to LINE floats past the row. The input has that many to spare after its last
// row.
__attribute__((always_inline)) void load_row(float line[LINE], global const float* restrict from) {
#pragma unroll
  for (int i = 0; i < COLUMNS + HALO; i += VECTOR) {
    const float4 loaded =
        VECTOR == 4 ? *(global const float4*)(from + i) : ((global const float2*)(from + i))->xyxy;
    line[i] = loaded.x, line[i + 1] = loaded.y;
    if (VECTOR == 4) line[i + 2] = loaded.z, line[i + 3] = loaded.w;
  }
}

__attribute__((always_inline)) void store_vector(global float* restrict to, const float* sum,
                                                 const int floats) {
  if (floats == 4) *(global float4*)to = (float4)(sum[0], sum[1], sum[2], sum[3]);
  if (floats == 2) *(global float2*)to = (float2)(sum[0], sum[1]);
}

// In the widest aligned pieces, for outputs that start `shift` floats past a vector's boundary:
//
//   shift 0   [0 1 2 3][4 5 6 7]
//   shift 1   [0][1 2][3 4 5 6][7]
__attribute__((always_inline)) void store_pieces(global float* restrict to, const float sum[COLUMNS],
                                                 const int shift) {
#pragma unroll
  for (int c = 0; c < COLUMNS; ++c) {
    const int quad = c - (c + shift) % 4, pair = c - (c + shift) % 2;  // where those that hold c start
    if (VECTOR == 4 && quad >= 0 && quad + 4 <= COLUMNS) {
      if (c == quad) store_vector(to + c, sum + c, 4);
    } else if (pair >= 0 && pair + 2 <= COLUMNS) {
      if (c == pair) store_vector(to + c, sum + c, 2);
    } else {
      to[c] = sum[c];
    }
  }
}

// `room` outputs remain in the row.
__attribute__((always_inline)) void store_row(global float* restrict out, long at, const float sum[COLUMNS],
                                              int room) {
  global float* to = out + at;
  if (!RAGGED) {
#pragma unroll
    for (int c = 0; c < COLUMNS; c += VECTOR) {
      if (c == 0 || c < room) store_vector(to + c, sum + c, VECTOR);
    }
  } else if (room < COLUMNS) {
#pragma unroll
    for (int c = 0; c < COLUMNS; ++c) {
      if (c < room) to[c] = sum[c];
    }
  } else {
#pragma unroll
    for (int shift = 0; shift < VECTOR; ++shift) {
      if (shift == (at & (VECTOR - 1))) store_pieces(to, sum, shift);
    }
  }
}
