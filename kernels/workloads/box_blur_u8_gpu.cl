// The tuned 8-bit box blur for a GPU. At one byte per pixel, memory allows only about ten instructions per
// pixel. So a work-item takes 16 x ROWS pixels, all in registers, and for each input row:
//
//   1. loads 32 bytes, and unpacks them in pairs, so that one addition serves two pixels:
//
//        bit        31 ........ 16 15 ......... 0
//        pairs[k]   | pixel k + 8 |   pixel k   |
//
//   2. takes running sums across the row;
//   3. adds those to running sums down the columns;
//   4. divides by multiplying, and stores 16 bytes.

#ifndef RADIUS
#define RADIUS 3
#define ROWS 16
#define RAGGED 1  // 0 if the width is a multiple of 16
#endif
#if RADIUS > 7
#error "the sum of a box must fit half a word"
#endif
#define MASK (2 * RADIUS + 1)
#define TAPS (MASK * MASK)

// 1 and 2. across[k] becomes the sums of MASK pixels from k and from k + 8.
__attribute__((always_inline)) void sum_across(uint across[8], uint4 first, uint4 second) {
  const uint words[8] = {first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w};
  uint pairs[8 + MASK - 1];
#pragma unroll
  for (int k = 0; k < 8 + MASK - 1; k += 2) {
    const uint low = words[k / 4], high = words[k / 4 + 2];
    // From the lowest byte up: pixels k, k + 1, k + 8 and k + 9.
    const uint bytes = k % 4 != 0 ? (low >> 16) | (high & 0xffff0000) : (low & 0xffff) | (high << 16);
    pairs[k] = bytes & 0x00ff00ff;
    pairs[k + 1] = (bytes >> 8) & 0x00ff00ff;
  }
  across[0] = 0;
#pragma unroll
  for (int k = 0; k < MASK; ++k) across[0] += pairs[k];
#pragma unroll
  for (int k = 1; k < 8; ++k) across[k] = across[k - 1] + pairs[k + MASK - 1] - pairs[k - 1];
}

// 4. Packs the means of four sums' low halves (shift 0) or high halves (shift 16). Multiplied by
// 2^24 / TAPS, rounded up, a sum has its quotient in the top byte, exactly for any sum of TAPS bytes.
__attribute__((always_inline)) uint four_means(const uint sums[4], int shift) {
  const uint reciprocal = ((1 << 24) + TAPS - 1) / TAPS;
  uint means = 0;
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const uint sum = (sums[k] >> shift) & 0xffff;
    const uint mean = (sum * reciprocal) >> 24;
    means |= mean << (8 * k);
  }
  return means;
}

kernel void tuned(global const uint4* restrict in, global uchar* restrict out, int width, int height,
                  int pitch) {
  const int column = get_global_id(0), top = get_global_id(1) * ROWS;
  if (16 * column >= width || top >= height) return;
  const int beside = RAGGED ? min(column + 1, pitch / 16 - 1) : column + 1;

  uint across[ROWS + MASK - 1][8], sums[8];
#pragma unroll
  for (int k = 0; k < 8; ++k) sums[k] = (TAPS / 2) * 0x00010001;  // in both halves, to round to nearest

#pragma unroll
  for (int row = 0; row < ROWS + MASK - 1; ++row) {
    global const uint4* from = in + (long)min(top + row, height + MASK - 2) * (pitch / 16);
    sum_across(across[row], from[column], from[beside]);
    // 3. One row enters the box and one leaves it.
#pragma unroll
    for (int k = 0; k < 8; ++k) sums[k] += across[row][k] - (row >= MASK ? across[row - MASK][k] : 0);

    const int y = top + row - (MASK - 1);
    if (row < MASK - 1) continue;
    const uint means[4] = {four_means(sums, 0), four_means(sums + 4, 0), four_means(sums, 16),
                           four_means(sums + 4, 16)};
    global uchar* to = out + (long)y * width + 16 * column;
    if (!RAGGED && y < height) *(global uint4*)to = (uint4)(means[0], means[1], means[2], means[3]);
    for (int k = 0; RAGGED && y < height && k < min(16, width - 16 * column); ++k)
      to[k] = means[k / 4] >> (8 * (k % 4));
  }
}
