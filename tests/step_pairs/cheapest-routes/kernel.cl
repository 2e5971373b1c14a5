/* One more hop of the cheapest routes from some sources: a min-plus matrix product. */
#define FAR 0x3fffffff
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define IDX(i, j) ((i)*nodes + (j))
typedef int cost_t;

__kernel void hop(__global const cost_t* from, __global const cost_t* edge, __global cost_t* to, int sources,
                  int nodes) {
  int i, j, k;
  cost_t best, via;

  j = get_group_id(0) * get_local_size(0) + get_local_id(0);
  i = get_group_id(1) * get_local_size(1) + get_local_id(1);
  if (i < sources && j < nodes) {
    best = from[IDX(i, j)];
    for (k = 0; k < nodes; k++) {               // slow
      via = from[IDX(i, k)] + edge[IDX(k, j)];  // slow
      best = MIN(best, via);
    }
    to[IDX(i, j)] = best;
  }
}

#define SIDE 64
#define DEPTH 16

/* A group of 16x8 computes SIDE x SIDE costs, 4 across and 8 down per work-item. */
__kernel __attribute__((reqd_work_group_size(16, 8, 1))) void hop_tiled(__global const cost_t* restrict from,
                                                                        __global const cost_t* restrict edge,
                                                                        __global cost_t* restrict to,
                                                                        int sources, int nodes) {
  __local cost_t froms[DEPTH][SIDE + 4] __attribute__((aligned(16)));
  __local cost_t edges[DEPTH][SIDE] __attribute__((aligned(16)));
  const int x = get_local_id(0), y = get_local_id(1), id = 16 * y + x;
  const int i0 = get_group_id(1) * SIDE, j0 = get_group_id(0) * SIDE;
  cost_t best[8][4];

#pragma unroll
  for (int r = 0; r < 32; r++) best[r / 4][r % 4] = FAR;
  for (int k0 = 0; k0 < nodes; k0 += DEPTH) {
    /* Beyond the last node the tiles repeat it, which changes no minimum. */
#pragma unroll
    for (int pass = 0; pass < 8; pass++) {
      const int i = y + 8 * pass, k = id / SIDE + 2 * pass, j = id % SIDE;
      froms[x][i] = from[IDX(min(i0 + i, sources - 1), min(k0 + x, nodes - 1))];
      edges[k][j] = edge[IDX(min(k0 + k, nodes - 1), min(j0 + j, nodes - 1))];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < DEPTH; k++)
#pragma unroll
      for (int r = 0; r < 8; r++)
#pragma unroll
        for (int c = 0; c < 4; c++) best[r][c] = min(best[r][c], froms[k][8 * y + r] + edges[k][4 * x + c]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (int r = 0; r < 8; r++)
#pragma unroll
    for (int c = 0; c < 4; c++) {
      const int i = i0 + 8 * y + r, j = j0 + 4 * x + c;
      if (i < sources && j < nodes) to[IDX(i, j)] = min(best[r][c], from[IDX(i, j)]);
    }
}
