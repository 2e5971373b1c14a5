// A tiled matrix product, for contrast: it uses every element `side` times, and a 3x3 filter 9 times.
// For each pair of tiles along its row of `a` and its column of `b`, a group of TILE x TILE:
//
//   1. copies both to local memory, with zeros past the edges;
//   2. adds their product to one sum per work-item.

#ifndef TILE
#define TILE 16
#endif

kernel void tiled(global const float* a, global const float* b, global float* out, int side) {
  local float from_a[TILE][TILE];
  local float from_b[TILE][TILE];
  const int lx = get_local_id(0), ly = get_local_id(1);
  const size_t x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < side; start += TILE) {
    from_a[ly][lx] = y < side && start + lx < side ? a[y * side + start + lx] : 0;
    from_b[ly][lx] = x < side && start + ly < side ? b[(size_t)(start + ly) * side + x] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < TILE; ++k) sum += from_a[ly][k] * from_b[k][lx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (x < side && y < side) out[y * side + x] = sum;
}
