// Manhattan distances between all pairs of two sets of descriptors.
#define BLOCK 16
#define PITCH (DIM + SKEW)
#define AT(tile, r, c) tile[(r)*PITCH + (c)]

void fetch(local float* tile, global const float* set, int first) {
  const int r = get_local_id(1);
  for (int c = get_local_id(0); c < DIM; c += BLOCK) AT(tile, r, c) = set[(first + r) * DIM + c];
}

__attribute__((reqd_work_group_size(BLOCK, BLOCK, 1))) kernel void all_distances(global const float* queries,
                                                                                 global const float* train,
                                                                                 global float* dist) {
  local float q[BLOCK * PITCH];
  local float t[BLOCK * PITCH];
  fetch(q, queries, get_group_id(1) * BLOCK);
  fetch(t, train, get_group_id(0) * BLOCK);
  barrier(CLK_LOCAL_MEM_FENCE);

  float d = 0.0f;
  for (int c = 0; c < DIM; c++) {
    const float mine = AT(q, get_local_id(1), c);
    d += fabs(mine - AT(t, get_local_id(0), c));  // slow
  }
  dist[get_global_id(1) * get_global_size(0) + get_global_id(0)] = d;
}
