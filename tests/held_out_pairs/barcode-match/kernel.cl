#define GROUP 256
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

// Counts the whitelist barcodes that agree with a read wherever the mask is set.
__kernel void count_matches(__global const uint* reads, __global const uint* codes, __global uint* hits, int n, int n_codes) {
  __local uint tile[GROUP];
  const int i = get_global_id(0), lid = get_local_id(0);
  const uint read = i < n ? reads[i] : 0, mask = 0x0f0fu;
  uint count = 0;
  for (int base = 0; base < n_codes; base += GROUP) {
    tile[lid] = codes[base + lid];
    SYNC();
    for (int j = 0; j < GROUP; j++) {
      count += ((tile[j] ^ read) & mask) == 0;
      SYNC();  // slow
    }
  }
  if (i < n) hits[i] = count;
}

// Counts the whitelist barcodes that agree with a read wherever the mask is set.
__kernel void count_matches_v2(__global const uint* reads, __global const uint* codes, __global uint* hits, int n, int n_codes) {
  __local uint tile[GROUP];
  const int i = get_global_id(0), lid = get_local_id(0);
  const uint read = i < n ? reads[i] : 0, mask = 0x0f0fu;
  uint count = 0;
  for (int base = 0; base < n_codes; base += GROUP) {
    tile[lid] = codes[base + lid];
    SYNC();
    for (int j = 0; j < GROUP; j++) {
      count += ((tile[j] ^ read) & mask) == 0;
    }
    SYNC();
  }
  if (i < n) hits[i] = count;
}
