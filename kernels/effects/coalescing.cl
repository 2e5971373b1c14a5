// Copies of 2^bits floats that differ only in the order of one side's addresses.

#ifndef FIRST_MIXER
#define FIRST_MIXER 0x9e3779b1U
#define SECOND_MIXER 0x85ebca6bU
#endif
#if FIRST_MIXER % 2 == 0 || SECOND_MIXER % 2 == 0
#error "only an odd multiplier permutes the indices"
#endif

// The index modulo the length of the array.
size_t wrapped(size_t index, int bits) { return index & ((1UL << bits) - 1); }

// Steps by `stride`, a power of two, and starts one further along each time that it wraps round, so that
// every element is still copied once. For 8 floats and stride 4:
//
//   i        0 1 2 3 4 5 6 7
//   strided  0 4 1 5 2 6 3 7
size_t strided(size_t i, int stride, int bits) {
  const size_t distance = i * stride;
  return wrapped(distance, bits) + (distance >> bits);
}

// Each step is one-to-one, so this is a permutation that needs no table in memory.
size_t shuffled(size_t i, int bits) {
  i = wrapped(i * FIRST_MIXER, bits);
  i ^= i >> (bits / 2);
  return wrapped(i * SECOND_MIXER, bits);
}

kernel void read_strided(global const float* in, global float* out, int bits, int stride) {
  const size_t i = get_global_id(0);
  if ((i >> bits) == 0) out[i] = in[strided(i, stride, bits)];
}

kernel void write_strided(global const float* in, global float* out, int bits, int stride) {
  const size_t i = get_global_id(0);
  if ((i >> bits) == 0) out[strided(i, stride, bits)] = in[i];
}

kernel void read_random(global const float* in, global float* out, int bits) {
  const size_t i = get_global_id(0);
  if ((i >> bits) == 0) out[i] = in[shuffled(i, bits)];
}

kernel void write_random(global const float* in, global float* out, int bits) {
  const size_t i = get_global_id(0);
  if ((i >> bits) == 0) out[shuffled(i, bits)] = in[i];
}

#ifndef WORD
#define WORD uint
#endif
#ifndef BYTES_PER_ITEM
#define BYTES_PER_ITEM 16
#endif
#define WORDS_EACH (BYTES_PER_ITEM / sizeof(WORD))

// Every work-item copies the same number of bytes, in accesses of one WORD. Its words lie one group apart,
// so that every access is coalesced.
kernel void by_words(global const WORD* restrict in, global WORD* restrict out) {
  const size_t first = get_group_id(0) * get_local_size(0) * WORDS_EACH + get_local_id(0);
  WORD held[WORDS_EACH];
#pragma unroll
  for (uint k = 0; k < WORDS_EACH; ++k) held[k] = in[first + k * get_local_size(0)];
#pragma unroll
  for (uint k = 0; k < WORDS_EACH; ++k) out[first + k * get_local_size(0)] = held[k];
}
