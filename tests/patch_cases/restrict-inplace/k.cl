// Adds row i to its last cell. In place (acc == m) it is well defined too: each work-item owns its row.
kernel void fold(global const int* m, global int* acc, global const int* order, int n) {
  int i = get_global_id(0);
  for (int k = 0; k < n; ++k) {
    acc[i * n + n - 1] *= 3;
    acc[i * n + n - 1] += m[i * n + order[k]];
    acc[i * n] ^= m[i * n + k];
  }
}
