// Work-items add up entries of one table of 1 KiB. At any moment, neighbours read ADDRESSES different ones:
//
//   local id        0 1 2 3 4 5 6 7 ...
//   ADDRESSES = 1   0 0 0 0 0 0 0 0 ...
//   ADDRESSES = 4   0 1 2 3 0 1 2 3 ...

#ifndef ADDRESSES
#define ADDRESSES 1
#define HAS_ARGUMENT 1
#endif
#define ENTRIES 256

#define SQUARES_4(i) (i) * (i), (i + 1) * (i + 1), (i + 2) * (i + 2), (i + 3) * (i + 3)
#define SQUARES_16(i) SQUARES_4(i), SQUARES_4(i + 4), SQUARES_4(i + 8), SQUARES_4(i + 12)
#define SQUARES_64(i) SQUARES_16(i), SQUARES_16(i + 16), SQUARES_16(i + 32), SQUARES_16(i + 48)
constant uint kSquares[ENTRIES] = {SQUARES_64(0), SQUARES_64(64), SQUARES_64(128), SQUARES_64(192)};

// A round's eight entries lie at fixed distances, so the loads need next to no arithmetic.
#define ADD_UP(table)                                                           \
  uint sum = 0;                                                                 \
  for (uint round = 0; round < rounds; ++round) {                               \
    const uint first = get_local_id(0) % ADDRESSES + round % 64;                \
    _Pragma("unroll") for (int k = 0; k < 8; ++k) sum += table[first + 16 * k]; \
  }                                                                             \
  out[get_global_id(0)] = sum;

// clang-format off
kernel void in_global(global const uint* restrict squares, global uint* restrict out, int rounds) { ADD_UP(squares) }

kernel void in_table(global uint* restrict out, int rounds) { ADD_UP(kSquares) }

// Once any kernel of a program takes a constant pointer, NVIDIA's driver reads all its constants as global memory.
#if HAS_ARGUMENT
kernel void in_argument(constant uint* squares, global uint* restrict out, int rounds) { ADD_UP(squares) }
#endif
// clang-format on
