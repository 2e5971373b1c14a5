// The tuned 8-bit box blur for a GPU. At one byte per pixel, memory allows only about ten instructions per
// pixel, so sums are kept two to a word, and one addition serves both. A group takes ROWS rows of a strip.
//
//   1. Down: a work-item takes running sums of four columns, and puts them in local memory. Each row is
//      rotated there, so that it starts at the output's first 16-byte boundary, wherever that lies:
//
//        16-byte boundaries   |.......|.......|.......|.......|
//        a row of outputs          [h)[vector)[vector)[t)
//        its sums, rotated            [vector)[vector)[t)..[h)
//
//   2. Across: a work-item takes running sums for 16 pixels of one row, paired anew:
//
//        bit        31 ......... 16 15 .......... 0
//        pairs[k]   | column k + 8 |   column k   |
//
//   3. It divides by multiplying, and stores 16 bytes.
//   4. At the image's edges, the head h and the tail t of each row go out through local memory.

#ifndef RADIUS
#define RADIUS 3
#define ROWS 12
#define GROUP 256
#define WIDTH 1001  // compiled in, so that each row's rotation is a constant
#define PITCH 1024  // of the input
#define OVERLAP 32  // columns that a strip shares with the next: the halo, and room to rotate
#define HAS_PTX 0
#endif
#if RADIUS > 7
#error "the sum of a box must fit half a word"
#endif
#if ROWS % 4 != 0 || GROUP % 4 != 0
#error "in step 2 a group takes four rows at a time"
#endif
#define RAGGED (WIDTH % 16 != 0)
#define MASK (2 * RADIUS + 1)
#define TAPS (MASK * MASK)
#define VECTORS (GROUP / 4)  // of 16 columns, in a strip
#define OUTPUTS (16 * VECTORS - OVERLAP)

// A row of sums. Of every four columns, the first two are a word of plane 0 and the others of plane 1, so
// that neither step has bank conflicts.
typedef struct {
  uint4 plane[2][VECTORS];
} Sums;

// Each hex digit of `from` numbers a byte: 0 to 3 in `low`, 4 to 7 in `high`. NVIDIA's compiler does not find
// its own instruction for this, and takes two or three.
__attribute__((always_inline)) uint pick(uint low, uint high, const uint from) {
  uint picked = 0;
#if HAS_PTX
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

// Four pixels, each widened to half a word.
__attribute__((always_inline)) uint2 widened(uint pixels) {
  return (uint2)(pick(pixels, 0, 0x4140), pick(pixels, 0, 0x4342));
}

// The pixels of an output row that precede its first 16-byte boundary.
__attribute__((always_inline)) uint head_of(uint row) { return -row * WIDTH % 16; }

// Puts this work-item's four sums 4 * `words` + `columns` places further left.
__attribute__((always_inline)) void put_rotated(local Sums* row, uint2 sums, uint words, const uint columns) {
  const uint own = (get_local_id(0) + GROUP - words) % GROUP, before = (own + GROUP - 1) % GROUP;
#pragma unroll
  for (uint c = 0; c < 4; ++c) {
    const uint place = (c - columns) % 4, pair = c < 2 ? sums.x : sums.y;
    local uint* word = (local uint*)row->plane[place / 2] + (c < columns ? before : own);
    if (place % 2 == 0 && c < 3) {
      *word = c == 1 ? pick(sums.x, sums.y, 0x5432) : pair;
    } else if (c == 0 || place % 2 == 0) {
      ((local ushort*)word)[place % 2] = pair >> (16 * (c % 2));
    }
  }
}

// 1. All the loads are in flight together.
__attribute__((always_inline)) void sum_down(local Sums* to, global const uint* restrict in, uint top,
                                             int rows) {
  uint loaded[ROWS + MASK - 1];
#pragma unroll
  for (int row = 0; row < ROWS + MASK - 1; ++row)
    loaded[row] = row < MASK || row - (MASK - 1) < rows ? in[row * (PITCH / 4L)] : 0;
  uint2 sums = 0;
#pragma unroll
  for (int row = 0; row < ROWS + MASK - 1; ++row) {
    sums += widened(loaded[row]) - (row < MASK ? 0 : widened(loaded[row - MASK]));
    const int y = row - (MASK - 1);
    if (y >= 0) put_rotated(to + y, sums, (head_of(top) / 4 + head_of(y) / 4) % 4, head_of(y) % 4);
  }
}

// 3. Packs the means of four sums' low halves (shift 0) or high halves (shift 16). Multiplied by
// 2^24 / TAPS, rounded up, a sum has its quotient in the top byte, exactly for any sum of TAPS bytes.
__attribute__((always_inline)) uint four_means(const uint sums[4], int shift) {
  const uint4 halves = ((uint4)(sums[0], sums[1], sums[2], sums[3]) >> shift) & 0xffff;
  const uint4 scaled = halves * (((1 << 24) + TAPS - 1) / TAPS);
  return pick(pick(scaled.x, scaled.y, 0x7373), pick(scaled.z, scaled.w, 0x7373), 0x5410);
}

// 2 and 3.
__attribute__((always_inline)) uint4 sixteen_means(local const Sums* row, uint vector) {
  uint words[2][8], pairs[8 + MASK - 1], sums[8];
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const uint4 four = row->plane[k % 2][(vector + k / 2) % VECTORS];
    uint* to = words[k % 2] + 4 * (k / 2);
    to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
  }
#pragma unroll
  for (int k = 0; k < 8 + MASK - 1; ++k)
    pairs[k] = pick(words[k / 2 % 2][k / 4], words[k / 2 % 2][k / 4 + 2], k % 2 ? 0x7632 : 0x5410);
  sums[0] = (TAPS / 2) * 0x00010001;  // in both halves, to round to nearest
#pragma unroll
  for (int k = 0; k < MASK; ++k) sums[0] += pairs[k];
#pragma unroll
  for (int k = 1; k < 8; ++k) sums[k] = sums[k - 1] + pairs[k + MASK - 1] - pairs[k - 1];
  return (uint4)(four_means(sums, 0), four_means(sums + 4, 0), four_means(sums, 16),
                 four_means(sums + 4, 16));
}

// 4. Where a strip holds whole rows, each tail and the next head fill a vector together.
__attribute__((always_inline)) void store_seams(global uchar* restrict out, local const uint4 ends[ROWS][2],
                                                uint top, int rows) {
  for (int task = get_local_id(0); task < 4 * (rows - 1); task += GROUP) {
    const int y = 1 + task / 4, word = task % 4, head = head_of(top + y);
    const uint of_head = ~0UL << (8 * clamp(16 - head - 4 * word, 0, 4));
    if (head != 0)
      ((global uint*)(out + (long)y * WIDTH + head - 16))[word] = bitselect(
          ((local const uint*)&ends[y - 1][1])[word], ((local const uint*)&ends[y][0])[word], of_head);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tuned(global const uint* restrict in,
                                                                     global uchar* restrict out, int height) {
  local Sums columns[ROWS];
  local uint4 ends[ROWS][2];  // the vectors that hold a row's head and its tail
  const bool is_one_strip = WIDTH + MASK - 1 <= 16 * VECTORS;
  const uint local_id = get_local_id(0), top = get_group_id(1) * ROWS;
  const int left = is_one_strip ? 0 : get_group_id(0) * OUTPUTS;
  const int length = WIDTH - left, rows = min(ROWS, height - (int)top);
  const bool is_first = left == 0, is_last = length + MASK - 1 <= 16 * VECTORS;
  in += (long)top * (PITCH / 4) + min(left / 4 + local_id, PITCH / 4 - 1U);
  out += (long)top * WIDTH + left;

  // 1. With a constant for `rows`, no load needs a test.
  if (is_first || 4 * local_id < length + 48) {
    if (rows == ROWS) {
      sum_down(columns, in, top, ROWS);
    } else {
      sum_down(columns, in, top, rows);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // 2 and 3.
  const int vector = local_id % VECTORS;
  const bool has_head = RAGGED && is_first && vector == VECTORS - 1;
  const int whole = is_last ? length : OUTPUTS + 15;  // vectors that end by here are stored whole
  if (16 * vector < length || has_head) {
#pragma unroll
    for (int k = 0; k < ROWS / 4; ++k) {
      const int y = local_id / VECTORS + 4 * k, x = 16 * vector + head_of(top + y);
      const uint4 means = sixteen_means(&columns[y], vector);
      if (y < rows && x + 16 <= whole) *(global uint4*)(out + (long)y * WIDTH + x) = means;
      if (has_head) ends[y][0] = means;
      if (RAGGED && (uint)(length - x) < 16) ends[y][1] = means;
    }
  }
  const bool is_at_edge = is_first || is_last, has_ends = RAGGED && is_at_edge;
  if (!has_ends) return;
  barrier(CLK_LOCAL_MEM_FENCE);

  // 4. The ends that are in no seam go out with a byte for each work-item.
  const bool has_seams = is_one_strip && WIDTH > 16;
  if (has_seams) store_seams(out, ends, top, rows);
  if (has_seams && head_of(top) == 0 && head_of(top + rows) == 0) return;
  for (int task = GROUP - 1 - local_id; task < 32 * (has_seams ? 1 : rows); task += GROUP) {
    const int is_tail = task / 16 % 2, y = has_seams ? is_tail * (rows - 1) : task / 32;
    const int head = head_of(top + y);
    const int x = (is_tail ? head + (max(length - head, 0) & -16) : head - 16) + task % 16;
    if ((is_tail ? is_last : is_first) && x >= 0 && x < length)
      out[(long)y * WIDTH + x] = ((local const uchar*)&ends[y][is_tail])[task % 16];
  }
}
