// A cross-fade of two 8-bit frames. The weight runs from 0 to 256.

uchar mix_bytes(uchar from, uchar to, uint weight) { return (from * (256 - weight) + to * weight) >> 8; }

kernel void fade(global const uchar* from, global const uchar* to, global uchar* out, uint weight, uint n) {
  const size_t i = get_global_id(0);
  if (i >= n) return;
  out[i] = mix_bytes(from[i], to[i], weight);  // slow
}

// Mixes the even and the odd bytes two at a time, as no product outgrows 16 bits.
uint4 mix_words(uint4 from, uint4 to, uint weight) {
  const uint mask = 0x00ff00ff;
  const uint4 even = (from & mask) * (256 - weight) + (to & mask) * weight;
  const uint4 odd = (from >> 8 & mask) * (256 - weight) + (to >> 8 & mask) * weight;
  return (even >> 8 & mask) | (odd & ~mask);
}

kernel void fade_wide(global const uchar* restrict from, global const uchar* restrict to,
                      global uchar* restrict out, uint weight, uint n) {
  const uint i = get_global_id(0);
  if (16 * i + 16 <= n) {
    ((global uint4*)out)[i] = mix_words(((global const uint4*)from)[i], ((global const uint4*)to)[i], weight);
  } else {
    for (uint j = 16 * i; j < n; ++j) out[j] = mix_bytes(from[j], to[j], weight);
  }
}
