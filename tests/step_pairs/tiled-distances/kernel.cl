// Squared distances between two sets of points, each stored one coordinate after another.
#define TS 16

__kernel void distances(const int M, const int N, const int D, const __global float* P,
                        const __global float* Q, __global float* dist) {
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int p0 = TS * get_group_id(1), q0 = TS * get_group_id(0);
  __local float Ps[TS][TS];
  __local float Qs[TS][TS];

  float acc = 0.0f;
  for (int t = 0; t < D; t += TS) {
    Ps[ty][tx] = (t + ty < D && p0 + tx < M) ? P[(t + ty) * M + p0 + tx] : 0.0f;  // slow
    Qs[ty][tx] = (t + ty < D && q0 + tx < N) ? Q[(t + ty) * N + q0 + tx] : 0.0f;  // slow
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TS; k++) {         // slow
      float diff = Ps[k][ty] - Qs[k][tx];  // slow
      acc += diff * diff;                  // slow
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (p0 + ty < M && q0 + tx < N) dist[(p0 + ty) * N + q0 + tx] = acc;
}

#define SIDE 64
#define DEPTH 8

// A group of 16x8 computes SIDE x SIDE distances, 4 across and 8 down per work-item.
__kernel __attribute__((reqd_work_group_size(16, 8, 1))) void distances_blocks(
    const int M, const int N, const int D, const __global float* restrict P, const __global float* restrict Q,
    __global float* restrict dist) {
  const int tx = get_local_id(0), ty = get_local_id(1), id = ty * 16 + tx;
  const int p0 = SIDE * get_group_id(1), q0 = SIDE * get_group_id(0);
  __local float Ps[DEPTH][SIDE] __attribute__((aligned(16)));
  __local float Qs[DEPTH][SIDE];

  float acc[8][4] = {{0.0f}};
  for (int t = 0; t < D; t += DEPTH) {
#pragma unroll
    for (int pass = 0; pass < DEPTH / 2; pass++) {
      const int k = 2 * pass + id / SIDE, i = id % SIDE;
      Ps[k][i] = (t + k < D && p0 + i < M) ? P[(t + k) * M + p0 + i] : 0.0f;
      Qs[k][i] = (t + k < D && q0 + i < N) ? Q[(t + k) * N + q0 + i] : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < DEPTH; k++)
#pragma unroll
      for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 4; j++) {
          const float diff = Ps[k][8 * ty + i] - Qs[k][tx + 16 * j];
          acc[i][j] += diff * diff;
        }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (int i = 0; i < 8; i++)
#pragma unroll
    for (int j = 0; j < 4; j++) {
      const int p = p0 + 8 * ty + i, q = q0 + tx + 16 * j;
      if (p < M && q < N) dist[p * N + q] = acc[i][j];
    }
}
