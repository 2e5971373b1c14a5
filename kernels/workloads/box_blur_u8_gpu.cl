// The tuned 8-bit box blur for a GPU. At one byte per pixel, memory allows only about ten instructions per
// pixel, so sums are kept two to a word, and one addition serves both. A group takes ROWS rows of a strip.
//
//   1. Down: a work-item takes running sums of four columns, the even and the odd two in a word each.
//   2. Across: a work-item takes running sums for 16 pixels of one row, paired anew:
//
//        bit        31 ......... 16 15 .......... 0
//        pairs[k]   | column k + 8 |   column k   |
//
//   3. It divides by multiplying, and stores 16 bytes.
//   4. Where rows do not start on a multiple of 16 bytes, the means go out through local memory.

#ifndef RADIUS
#define RADIUS 3
#define ROWS 12
#define GROUP 256
#define RAGGED 1    // 0 if the width is a multiple of 16
#define HAS_PRMT 0  // NVIDIA's instruction that picks any four of eight bytes
#endif
#if RADIUS > 7
#error "the sum of a box must fit half a word"
#endif
#if ROWS % 4 != 0 || GROUP % 16 != 0
#error "in step 2 a group takes four rows at a time"
#endif
#define MASK (2 * RADIUS + 1)
#define TAPS (MASK * MASK)
#define VECTORS (GROUP / 4)           // of 16 columns, in a strip
#define OUTPUTS (16 * (VECTORS - 1))  // the last vector is halo

// Each hex digit of `from` numbers a byte: 0 to 3 in `low`, 4 to 7 in `high`. NVIDIA's compiler does not find
// its own instruction for this, and takes two or three.
__attribute__((always_inline)) uint pick(uint low, uint high, const uint from) {
  uint picked = 0;
#if HAS_PRMT
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(from));
#else
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const uint byte = (from >> (4 * k)) % 8;
    picked |= (((byte < 4 ? low : high) >> (8 * (byte % 4))) & 0xff) << (8 * k);
  }
#endif
  return picked;
}

// The even and the odd pixels of a word, each widened to half a word.
__attribute__((always_inline)) uint2 widened(uint pixels) {
  return (uint2)(pixels & 0x00ff00ff, pick(pixels, 0, 0x4341));
}

// 3. Packs the means of four sums' low halves (shift 0) or high halves (shift 16). Multiplied by
// 2^24 / TAPS, rounded up, a sum has its quotient in the top byte, exactly for any sum of TAPS bytes.
__attribute__((always_inline)) uint four_means(const uint sums[4], int shift) {
  const uint4 halves = ((uint4)(sums[0], sums[1], sums[2], sums[3]) >> shift) & 0xffff;
  const uint4 scaled = halves * (((1 << 24) + TAPS - 1) / TAPS);
  return pick(pick(scaled.x, scaled.y, 0x7373), pick(scaled.z, scaled.w, 0x7373), 0x5410);
}

// 2 and 3.
__attribute__((always_inline)) uint4 sixteen_means(local const uint4* even, local const uint4* odd) {
  uint words[2][8], pairs[8 + MASK - 1], sums[8];
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const uint4 four = k % 2 ? odd[k / 2] : even[k / 2];
    uint* to = words[k % 2] + 4 * (k / 2);
    to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
  }
#pragma unroll
  for (int k = 0; k < 8 + MASK - 1; ++k)
    pairs[k] = pick(words[k % 2][k / 4], words[k % 2][k / 4 + 2], k % 4 < 2 ? 0x5410 : 0x7632);
  sums[0] = (TAPS / 2) * 0x00010001;  // in both halves, to round to nearest
#pragma unroll
  for (int k = 0; k < MASK; ++k) sums[0] += pairs[k];
#pragma unroll
  for (int k = 1; k < 8; ++k) sums[k] = sums[k - 1] + pairs[k + MASK - 1] - pairs[k - 1];
  return (uint4)(four_means(sums, 0), four_means(sums + 4, 0), four_means(sums, 16),
                 four_means(sums + 4, 16));
}

// 4. Copies `length` bytes of each row of the tile, the first to out[at].
//
//   16-byte boundaries   |.......|.......|.......|.......|
//   a row                     [ )[vector)[vector)[  )
__attribute__((always_inline)) void store_tile(local const uint4 tile[ROWS][VECTORS],
                                               global uchar* restrict out, long at, int width, int length,
                                               int rows) {
  const uint local_id = get_local_id(0);
#pragma unroll
  for (int first = 0; first < ROWS; first += 4) {
    const uint y = first + local_id / VECTORS;
    const long start = at + (long)y * width;
    const uint x = (-start & 15) + 16 * (local_id % VECTORS);
    if (y >= rows || x + 16 > length) continue;
    local const uint* from = (local const uint*)tile[y] + x / 4;
    uint words[4];
#pragma unroll
    for (int k = 0; k < 4; ++k) words[k] = upsample(from[k + 1], from[k]) >> (8 * (x % 4));
    *(global uint4*)(out + start + x) = (uint4)(words[0], words[1], words[2], words[3]);
  }
  // The two ends, a byte for each work-item.
#pragma unroll
  for (int first = 0; first < ROWS; first += GROUP / 16) {
    const int y = first + local_id / 16, k = local_id % 16;
    if (y >= rows || k >= length) continue;
    const long start = at + (long)y * width;
    local const uchar* from = (local const uchar*)tile[y];
    if (k < (-start & 15)) out[start + k] = from[k];
    if (k < ((start + length) & 15) && length > (-start & 15))
      out[start + length - 1 - k] = from[length - 1 - k];
  }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tuned(global const uint* restrict in,
                                                                     global uchar* restrict out, int width,
                                                                     int height, int pitch) {
  local uint4 even[ROWS][VECTORS], odd[ROWS][VECTORS];
  const uint local_id = get_local_id(0);
  const int left = get_group_id(0) * OUTPUTS, top = get_group_id(1) * ROWS;
  const int length = min(OUTPUTS, width - left), rows = min(ROWS, height - top);

  // 1. All the loads are in flight together.
  if (16 * (local_id / 4) < length + 16) {
    const uint step = pitch / 4, last_row = height + MASK - 2 - top;
    in += (long)top * step + min(left / 4 + local_id, step - 1);
    uint loaded[ROWS + MASK - 1];
#pragma unroll
    for (uint row = 0; row < ROWS + MASK - 1; ++row)
      loaded[row] = in[(row < MASK ? row : min(row, last_row)) * step];
    uint2 sums = 0;
#pragma unroll
    for (int row = 0; row < ROWS + MASK - 1; ++row) {
      sums += widened(loaded[row]) - (row < MASK ? 0 : widened(loaded[row - MASK]));
      if (row < MASK - 1) continue;
      ((local uint*)even[row - (MASK - 1)])[local_id] = sums.x;
      ((local uint*)odd[row - (MASK - 1)])[local_id] = sums.y;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // 2 and 3.
  const int v = local_id % VECTORS, first = local_id / VECTORS;
  uint4 means[ROWS / 4] = {0};
  if (16 * v < length) {
#pragma unroll
    for (int k = 0; k < ROWS / 4; ++k) {
      const int y = first + 4 * k;
      means[k] = sixteen_means(&even[y][v], &odd[y][v]);
      if (!RAGGED && y < rows) *(global uint4*)(out + (long)(top + y) * width + left + 16 * v) = means[k];
    }
  }
#if RAGGED
  // 4. The means take the place of the sums.
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int k = 0; k < ROWS / 4; ++k) even[first + 4 * k][v] = means[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  store_tile(even, out, (long)top * width + left, width, length, rows);
#endif
}
