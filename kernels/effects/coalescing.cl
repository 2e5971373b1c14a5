// Copies of 2^bits floats that differ only in the order of one side's addresses.

// Steps by `stride`, a power of two, and starts one further along each time that it wraps round.
size_t strided(size_t i, int stride, int bits) {
  return (i * stride & (1UL << bits) - 1) + (i * stride >> bits);
}

// Each step is one-to-one, so this is a permutation that needs no table in memory.
size_t shuffled(size_t i, int bits) {
  i = i * 0x9e3779b1U & (1UL << bits) - 1;
  i ^= i >> bits / 2;
  return i * 0x85ebca6bU & (1UL << bits) - 1;
}

kernel void read_strided(global const float* in, global float* out, int bits, int stride) {
  const size_t i = get_global_id(0);
  if (i >> bits == 0) out[i] = in[strided(i, stride, bits)];
}

kernel void write_strided(global const float* in, global float* out, int bits, int stride) {
  const size_t i = get_global_id(0);
  if (i >> bits == 0) out[strided(i, stride, bits)] = in[i];
}

kernel void read_random(global const float* in, global float* out, int bits) {
  const size_t i = get_global_id(0);
  if (i >> bits == 0) out[i] = in[shuffled(i, bits)];
}

kernel void write_random(global const float* in, global float* out, int bits) {
  const size_t i = get_global_id(0);
  if (i >> bits == 0) out[shuffled(i, bits)] = in[i];
}

#ifndef WORD
#define WORD uint
#endif
#define WORDS_EACH (16 / sizeof(WORD))

// Every work-item copies 16 bytes, coalesced, in accesses of one WORD.
kernel void by_words(global const WORD* restrict in, global WORD* restrict out) {
  const size_t first = get_group_id(0) * get_local_size(0) * WORDS_EACH + get_local_id(0);
  WORD held[WORDS_EACH];
#pragma unroll
  for (uint k = 0; k < WORDS_EACH; ++k) held[k] = in[first + k * get_local_size(0)];
#pragma unroll
  for (uint k = 0; k < WORDS_EACH; ++k) out[first + k * get_local_size(0)] = held[k];
}
