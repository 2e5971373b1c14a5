// The tuned convolution for a GPU: sums in registers and 16-byte accesses, with no tile.
//
// A work-item walks down ROWS rows of COLUMNS outputs. It loads each input row once, and adds it to the
// FILTER output rows that it belongs to. A small filter is bound by memory, and takes a short walk that
// is unrolled whole, so that all its loads are on their way together. A large one is bound by arithmetic,
// and takes a long walk that stays a loop, so that it fits the instruction cache.

#ifndef FILTER
#define FILTER 3
#define COLUMNS 4  // a multiple of 4
#define ROWS 4
#define RAGGED 1  // 0 if COLUMNS divides the width
#endif
#ifndef STAGED
#define STAGED 0  // 1 if the weights are too many for registers: they are then read from local memory
#define SKIP \
  FILTER  // near a walk's ends, rows of weights that serve no output are skipped, this many at a time
#endif
#define HALO (FILTER - 1)
#define LINE_VECTORS ((COLUMNS + HALO + 3) / 4)
#define WEIGHT_VECTORS ((FILTER + 3) / 4)

__attribute__((always_inline)) void spread(float* to, float4 four) {
  to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
}

__attribute__((always_inline)) void load_row(float* line, global const float4* restrict in, int x, int y,
                                             int pitch) {
#pragma unroll
  for (int v = 0; v < LINE_VECTORS; ++v) {
    spread(line + 4 * v, in[(long)y * (pitch / 4) + (RAGGED ? min(x / 4 + v, pitch / 4 - 1) : x / 4 + v)]);
  }
}

__attribute__((always_inline)) void store_row(global float* restrict to, const float sum[COLUMNS], int room) {
#pragma unroll
  for (int c = 0; c < COLUMNS; c += RAGGED ? 1 : 4) {
    if (!RAGGED) *(global float4*)(to + c) = (float4)(sum[c], sum[c + 1], sum[c + 2], sum[c + 3]);
    if (RAGGED && c < room) to[c] = sum[c];
  }
}

kernel void tuned(global const float4* restrict in, constant float* weights, global float* restrict out,
                  int width, int height, int pitch) {
  local float4 staged[FILTER][WEIGHT_VECTORS];
  if (STAGED) {
    const int group = get_local_size(0) * get_local_size(1);
    for (int k = get_local_id(1) * get_local_size(0) + get_local_id(0); k < FILTER * FILTER; k += group) {
      ((local float*)staged[k / FILTER])[k % FILTER] = weights[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const int x = get_global_id(0) * COLUMNS, top = get_global_id(1) * ROWS;
  if (x >= width || top >= height) return;

  float sums[FILTER][COLUMNS] = {{0}};  // sums[j] has taken the weights' rows 0 to j
  float next[4 * LINE_VECTORS];
  load_row(next, in, x, top, pitch);
#if ROWS <= 16
#pragma unroll
#else
#pragma unroll 1
#endif
  for (int row = 0; row < ROWS + HALO; ++row) {
    float line[4 * LINE_VECTORS];
#pragma unroll
    for (int i = 0; i < 4 * LINE_VECTORS; ++i) line[i] = next[i];
    load_row(next, in, x, min(top + row + 1, height + HALO - 1), pitch);

    // The pitch is even. The compiler does not know, and so cannot hoist every weight out of the loop.
    const int zero = row * (pitch & 1);
#pragma unroll
    for (int first = HALO / SKIP * SKIP; first >= 0; first -= SKIP) {
      if (SKIP < FILTER && (uint)(row - first) >= ROWS + SKIP - 1) continue;
#pragma unroll
      for (int j = first + SKIP - 1; j >= first; --j) {
        if (j > HALO) continue;
        float weight[4 * WEIGHT_VECTORS];
#pragma unroll
        for (int i = 0; i < FILTER; i += STAGED ? 4 : 1) {
          if (STAGED) spread(weight + i, staged[j + zero][i / 4]);
          if (!STAGED) weight[i] = weights[j * FILTER + i];
        }
#pragma unroll
        for (int k = 0; k < FILTER * COLUMNS; ++k) {
          const int i = k / COLUMNS, c = k % COLUMNS;
          sums[j][c] = (i > 0 ? sums[j][c] : j > 0 ? sums[j - 1][c] : 0) + weight[i] * line[c + i];
        }
      }
    }
    const int y = top + row - HALO;
    if (row >= HALO && y < height) store_row(out + (long)y * width + x, sums[HALO], width - x);
  }
}
