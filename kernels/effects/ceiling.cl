// The fastest that the device moves bytes, multiplies and starts a kernel.

#ifndef STREAM
#define STREAM 0
#endif
#ifndef WALKS
#define WALKS 1  // how many parts of its slice a CPU work-item streams side by side
#endif
#ifndef FLOATS
#define FLOATS float  // a GPU's lanes are its work-items; a CPU needs its own vector width
#endif
#ifndef SCRAMBLE
#define SCRAMBLE 0x9e3779b1U  // written data must not compress
#endif
#ifndef READ_GROUP
#define READ_GROUP 256
#define READS_PER_ITEM 32
#endif
#ifndef CHAINS
#define CHAINS 12
#endif
#ifndef SEEDS
#define SEEDS 256
#define UNROLLED_STEPS 32
#endif
#ifndef TILE_ROWS
#define TILE_ROWS 16
#define TILE_COLUMNS 128  // the work-items of a group
#endif
#ifndef ACCUMULATE
#define ACCUMULATE 0
#endif

#include "../cpu.h"

#define LINES_AHEAD 16  // how far a CPU's copy prefetches

kernel void empty(void) {}

// For a GPU: 16 bytes per work-item. Dimension 1 of the launch counts the passes over the same data.

kernel void copy(global const uint4* restrict in, global uint4* restrict out, ulong bytes) {
  const size_t i = get_global_id(0);
  if (i < bytes / 16) {
    out[i] = in[i];
  } else if (i == bytes / 16) {
    for (size_t b = 16 * i; b < bytes; ++b) ((global uchar*)out)[b] = ((global const uchar*)in)[b];
  }
}

kernel void write(global uint4* out, ulong bytes) {
  const size_t i = get_global_id(0);
  if (i < bytes / 16) out[i] = (4 * (uint)i + LANES_16.s0123) * SCRAMBLE;
}

// In groups of READ_GROUP, each of which takes one run of vectors. A work-item reads every READ_GROUP-th.
kernel void read(global const uint4* restrict in, global uint* restrict sums) {
  in += get_group_id(0) * READ_GROUP * READS_PER_ITEM + get_local_id(0);
  uint4 sum = 0;
#pragma unroll 8
  for (int k = 0; k < READS_PER_ITEM; ++k) sum += in[READ_GROUP * k];
  sums[get_global_id(0)] = sum.x + sum.y + sum.z + sum.w;
}

// For a CPU: each work-item takes one long slice, a 64-byte line at a time. The fence keeps the
// compiler from merging the passes. With WALKS = 4, a slice's lines go in this order:
//
//   | 0 4 8 ... | 1 5 9 ... | 2 6 10 ... | 3 7 11 ... | the rest |

size_t slice_start(size_t item, ulong bytes) {
  const ulong lines = bytes / 64;
  return min(lines, item * ((lines + get_global_size(0) - 1) / get_global_size(0)));
}

kernel void copy_slices(global const uint16* in, global uint16* out, ulong bytes, int passes) {
  const size_t first = slice_start(get_global_id(0), bytes), end = slice_start(get_global_id(0) + 1, bytes);
  const size_t part = (end - first) / WALKS;
  for (int pass = 0; pass < passes; ++pass) {
    for (size_t i = first; i < first + part; ++i) {
      for (int k = 0; k < WALKS; ++k) {
        if (passes == 1) PREFETCH(in + i + k * part + LINES_AHEAD);
        if (!STREAM && passes == 1) PREFETCH(out + i + k * part + LINES_AHEAD);
        STORE(in[i + k * part], out + i + k * part);
      }
    }
    for (size_t i = first + WALKS * part; i < end; ++i) out[i] = in[i];
    mem_fence(CLK_GLOBAL_MEM_FENCE);
  }
  if (get_global_id(0) > 0) return;
  // The bytes after the last whole line.
  for (size_t b = bytes / 64 * 64; b < bytes; ++b) ((global uchar*)out)[b] = ((global const uchar*)in)[b];
}

kernel void write_slices(global volatile uint16* out, ulong bytes, int passes) {
  const size_t first = slice_start(get_global_id(0), bytes), end = slice_start(get_global_id(0) + 1, bytes);
  for (int pass = 0; pass < passes; ++pass) {
    uint16 value = (16 * (uint)first + LANES_16) * SCRAMBLE;
    for (size_t i = first; i < end; ++i, value += 16 * SCRAMBLE) STORE(value, out + i);
  }
}

kernel void read_slices(global const volatile uint16* in, global uint* sums, ulong bytes, int passes) {
  const size_t first = slice_start(get_global_id(0), bytes), end = slice_start(get_global_id(0) + 1, bytes);
  const size_t part = (end - first) / WALKS;
  uint16 sum = 0;
  for (int pass = 0; pass < passes; ++pass) {
    for (size_t i = first; i < first + part; ++i) {
      for (int k = 0; k < WALKS; ++k) sum += in[i + k * part];
    }
    for (size_t i = first + WALKS * part; i < end; ++i) sum += in[i];
  }
  const uint4 rest = sum.s0123 + sum.s4567 + sum.s89ab + sum.scdef;
  sums[get_global_id(0)] = rest.x + rest.y + rest.z + rest.w;
}

// Independent chains hide an FMA's latency. `steps` is a multiple of UNROLLED_STEPS, and `factor` and `term`
// are 1. With ACCUMULATE, an FMA adds to the register that it writes, which is the only form that RDNA3
// issues two of at once.
kernel void fma_chains(global FLOATS* out, float factor, float term, int steps) {
  const FLOATS seed = get_global_id(0) % SEEDS;
  FLOATS chain[CHAINS], ones[4];
#pragma unroll
  for (int c = 0; c < CHAINS; ++c) chain[c] = seed + (float)c;
#pragma unroll
  for (int i = 0; i < 4; ++i)
    ones[i] = (seed + (float)i) * (factor - term) + term;  // each in its own register
  for (int step = 0; step < steps; step += UNROLLED_STEPS) {
#pragma unroll
    for (int k = 0; k < UNROLLED_STEPS * CHAINS; ++k) {
      const int c = k % CHAINS;
      chain[c] = ACCUMULATE ? fma(ones[c % 4], ones[(c + 1) % 4], chain[c]) : chain[c] * factor + term;
    }
  }
  FLOATS sum = 0;
#pragma unroll
  for (int c = 0; c < CHAINS; ++c) sum += chain[c];
  out[get_global_id(0)] = sum;
}

// Each work-item reads its own column of a local tile, `rounds` times over. `round & zero` is 0, but keeps
// the reads in the loop. Eight sums hide an addition's latency.
kernel void local_reads(global const FLOATS* in, global FLOATS* out, local FLOATS* tile, int rounds,
                        int zero) {
  tile += get_local_id(0);
  for (int row = 0; row < TILE_ROWS; ++row)
    tile[row * TILE_COLUMNS] = in[row * TILE_COLUMNS + get_local_id(0)];
  FLOATS sum[8] = {0};
  for (int round = 0; round < rounds; ++round) {
    local const FLOATS* column = tile + (round & zero);
#pragma unroll
    for (int row = 0; row < TILE_ROWS; ++row) sum[row % 8] += column[row * TILE_COLUMNS];
  }
  out[get_global_id(0)] = sum[0] + sum[1] + sum[2] + sum[3] + sum[4] + sum[5] + sum[6] + sum[7];
}
