// C = alpha * A * B + beta * C, for row-major matrices.

kernel void gemm(int m, int n, int k, float alpha, global const float* a, global const float* b, float beta,
                 global float* c) {
  const int col = get_global_id(0);
  const int row = get_global_id(1);
  if (row >= m || col >= n) return;

  float sum = 0.0f;
  for (int i = 0; i < k; ++i) {              // slow
    sum += a[row * k + i] * b[i * n + col];  // slow
  }
  c[row * n + col] = alpha * sum + beta * c[row * n + col];
}

#define TILE 128
#define DEPTH 8

// A work-item's 8 rows, or 8 columns, are two runs of 4 that lie half a tile apart.
int place(int id, int i) { return 4 * id + i % 4 + i / 4 * (TILE / 2); }

kernel __attribute__((reqd_work_group_size(16, 16, 1))) void gemm_tiled(int m, int n, int k, float alpha,
                                                                        global const float* restrict a,
                                                                        global const float* restrict b,
                                                                        float beta,
                                                                        global float* restrict c) {
  local float a_tile[DEPTH][TILE + 4] __attribute__((aligned(16)));
  local float b_tile[DEPTH][TILE] __attribute__((aligned(16)));
  const int x = get_local_id(0), y = get_local_id(1), id = 16 * y + x;
  const int top = get_group_id(1) * TILE, left = get_group_id(0) * TILE;
  const int a_row = id / DEPTH, a_col = id % DEPTH, b_row = id / TILE, b_col = id % TILE;

  float sum[8][8] = {{0.0f}}, a_next[4], b_next[4];
  for (int start = 0; start < k + DEPTH; start += DEPTH) {
    // Load the next tiles into registers while the last ones are multiplied.
#pragma unroll
    for (int p = 0; p < 4; ++p) {
      const int row = top + a_row + 32 * p, i = start + b_row + 2 * p;
      a_next[p] = row < m && start + a_col < k ? a[row * k + start + a_col] : 0.0f;
      b_next[p] = i < k && left + b_col < n ? b[i * n + left + b_col] : 0.0f;
    }
    if (start > 0) {
#pragma unroll
      for (int i = 0; i < DEPTH; ++i)
#pragma unroll
        for (int r = 0; r < 8; ++r)
#pragma unroll
          for (int s = 0; s < 8; ++s) sum[r][s] += a_tile[i][place(y, r)] * b_tile[i][place(x, s)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int p = 0; p < 4; ++p) {
      a_tile[a_col][a_row + 32 * p] = a_next[p];
      b_tile[b_row + 2 * p][b_col] = b_next[p];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int r = 0; r < 8; ++r)
#pragma unroll
    for (int s = 0; s < 8; ++s) {
      const int row = top + place(y, r), col = left + place(x, s);
      if (row < m && col < n) c[row * n + col] = alpha * sum[r][s] + beta * c[row * n + col];
    }
}
