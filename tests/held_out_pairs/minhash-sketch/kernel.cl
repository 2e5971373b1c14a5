#define MERSENNE_31 2147483647u

inline uint universal_hash(uint x, uint2 ab, uint prime) {
  return (uint)(((ulong)ab.x * x + ab.y) % prime);  // slow
}

__kernel void minhash(__global const uint* tokens, __global const uint* coeff, __global uint* sketch,
                      int docs, int length, int hashes, uint prime) {  // slow
  int h = get_global_id(0), doc = get_global_id(1);
  if (h >= hashes || doc >= docs) return;
  const uint2 ab = vload2(h, coeff);
  uint lowest = UINT_MAX;
  for (int t = 0; t < length; t++)
    lowest = min(lowest, universal_hash(tokens[doc * length + t], ab, prime));  // slow
  sketch[doc * hashes + h] = lowest;
}

__kernel void minhash_v2(__global const uint* tokens, __global const uint* coeff, __global uint* sketch,
                      int docs, int length, int hashes, uint prime) {
  int h = get_global_id(0), doc = get_global_id(1);
  if (h >= hashes || doc >= docs) return;
  const uint2 ab = vload2(h, coeff);
  uint lowest = UINT_MAX;
  for (int t = 0; t < length; t++)
    lowest = min(lowest, universal_hash(tokens[doc * length + t], ab, MERSENNE_31));
  sketch[doc * hashes + h] = lowest;
}
