__kernel void unmask(__global const uint* packet, uint header_words, uint key, __global uint* plain, uint n) {
  __global const uint* payload = packet + header_words;
  const uint i = get_global_id(0);
  if (i < n) plain[i] = payload[i] ^ key;  // slow
}
