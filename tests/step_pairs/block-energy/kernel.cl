/* The energy of each square block of a residual image. */
#define SQR(v) ((v) * (v))

__kernel void block_energy(__global const float* residual, __global float* energy, int blocks_x, int blocks_y,
                           int side) {
  int bx = get_global_id(0), by = get_global_id(1);
  int pitch = blocks_x * side;
  int x, y;
  float e = 0.0f;

  if (bx >= blocks_x || by >= blocks_y) return;
  for (x = bx * side; x < (bx + 1) * side; x++)    // slow
    for (y = by * side; y < (by + 1) * side; y++)  // slow
      e += SQR(residual[y * pitch + x]);           // slow
  energy[by * blocks_x + bx] = e;
}

/* The inner loop runs along a row, four values at a time. The side must be a multiple of 4. */
__kernel void block_energy_by_row(__global const float4* restrict residual, __global float* restrict energy,
                                  int blocks_x, int blocks_y, int side) {
  const int bx = get_global_id(0), by = get_global_id(1), quads = side / 4;
  float4 e = 0.0f;

  if (bx >= blocks_x || by >= blocks_y) return;
  for (int y = by * side; y < (by + 1) * side; y++) {
    __global const float4* row = residual + (y * blocks_x + bx) * quads;
#pragma unroll 4
    for (int x = 0; x < quads; x++) e += SQR(row[x]);
  }
  energy[by * blocks_x + bx] = (e.x + e.y) + (e.z + e.w);
}
