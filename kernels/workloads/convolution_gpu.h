// What the tuned convolutions for a GPU share. A work-item slides down ROWS rows of COLUMNS outputs, with no
// tile. It loads each input row once, and adds it to the FILTER output rows that need it. For 3x3:
//
//   sums[2] = sums[1] + weights[2] * row   complete, and stored
//   sums[1] = sums[0] + weights[1] * row
//   sums[0] =           weights[0] * row
//
// Each sum moves up one place per row as part of its first FMA, so the window slides without any copy.

#ifndef FILTER
#define FILTER 3
#define COLUMNS 4
#define ROWS 4
#define RAGGED 1  // 0 if COLUMNS divides the width
#endif
#if COLUMNS % 4 != 0
#error "a work-item takes whole float4s"
#endif
#define HALO (FILTER - 1)
#define LINE_VECTORS ((COLUMNS + HALO + 3) / 4)  // float4s that hold a work-item's inputs of one row
#define LINE (4 * LINE_VECTORS)

__attribute__((always_inline)) void unpack(float* to, float4 four) {
  to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
}

__attribute__((always_inline)) void load_row(float line[LINE], global const float4* restrict in, int x, int y,
                                             int pitch) {
#pragma unroll
  for (int v = 0; v < LINE_VECTORS; ++v) {
    unpack(line + 4 * v, in[(long)y * (pitch / 4) + (RAGGED ? min(x / 4 + v, pitch / 4 - 1) : x / 4 + v)]);
  }
}

// One line of the drawing above, for row j of the weights. Call it with j falling.
__attribute__((always_inline)) void add_row(float sums[FILTER][COLUMNS], int j, const float* weight,
                                            const float line[LINE]) {
#pragma unroll
  for (int k = 0; k < FILTER * COLUMNS; ++k) {
    const int i = k / COLUMNS, c = k % COLUMNS;
    const float so_far = i > 0 ? sums[j][c] : j > 0 ? sums[j - 1][c] : 0;
    sums[j][c] = so_far + weight[i] * line[c + i];
  }
}

// `room` floats remain in the row.
__attribute__((always_inline)) void store_row(global float* restrict to, const float sum[COLUMNS], int room) {
#pragma unroll
  for (int c = 0; c < COLUMNS; c += RAGGED ? 1 : 4) {
    if (!RAGGED) *(global float4*)(to + c) = (float4)(sum[c], sum[c + 1], sum[c + 2], sum[c + 3]);
    if (RAGGED && c < room) to[c] = sum[c];
  }
}
