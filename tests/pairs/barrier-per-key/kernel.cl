// Rank sort: counts the keys below each query.

kernel void rank_per_key(global const int* keys, global const int* queries, global int* rank, int n_keys,
                         local int* tile) {
  const int lid = get_local_id(0), size = get_local_size(0);
  const int mine = queries[get_global_id(0)];
  int below = 0;
  for (int first = 0; first < n_keys; first += size) {
    tile[lid] = keys[first + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < size; ++k) {
      below += tile[k] < mine;
      barrier(CLK_LOCAL_MEM_FENCE);  // slow
    }
  }
  rank[get_global_id(0)] = below;
}

kernel void rank_per_tile(global const int* keys, global const int* queries, global int* rank, int n_keys,
                          local int* tile) {
  const int lid = get_local_id(0), size = get_local_size(0);
  const int mine = queries[get_global_id(0)];
  int below = 0;
  for (int first = 0; first < n_keys; first += size) {
    tile[lid] = keys[first + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < size; ++k) {
      below += tile[k] < mine;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  rank[get_global_id(0)] = below;
}
