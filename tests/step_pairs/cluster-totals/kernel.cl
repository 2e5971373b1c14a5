// The update step of k-means on integer features: each cluster's size, and the sums of its features.

kernel void add_to_clusters(global const int* features, global const int* labels, global int* sums,
                            global int* sizes, int points, int dims, int clusters) {
  int point = get_global_id(0);
  while (point < points) {
    const int label = labels[point];
    if (label >= 0) {
      global int* sum = sums + label * dims;
      for (int d = 0; d < dims; d++) atomic_add(sum + d, features[d * points + point]);  // slow
      atomic_add(sizes + label, 1);                                                      // slow
    }
    point += get_global_size(0);
  }
}

// `totals` has a row of clusters for each feature, and one more for the sizes.
kernel void add_to_clusters_private(global const int* restrict features, global const int* restrict labels,
                                    global int* sums, global int* sizes, int points, int dims, int clusters,
                                    local int* totals) {
  const int id = get_local_id(0), group = get_local_size(0);
  for (int i = id; i < (dims + 1) * clusters; i += group) totals[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int point = get_global_id(0); point < points; point += get_global_size(0)) {
    const int label = labels[point];
    if (label < 0) continue;
#pragma unroll 4
    for (int d = 0; d < dims; d++) atomic_add(totals + d * clusters + label, features[d * points + point]);
    atomic_inc(totals + dims * clusters + label);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = id; i < dims * clusters; i += group)
    atomic_add(sums + i, totals[i % dims * clusters + i / dims]);
  for (int i = id; i < clusters; i += group) atomic_add(sizes + i, totals[dims * clusters + i]);
}
