// A quantised dense layer, with one work-item per output.

inline int dot_u8(global const uchar* w, int step, global const int* x, int n) {
  int acc = 0;
  for (int c = 0; c < n; ++c) acc += w[c * step] * x[c];  // slow
  return acc;
}

kernel void dense_by_rows(global const uchar* weights, global const int* x, global int* y, int rows,
                          int cols) {
  const int r = get_global_id(0);
  if (r < rows) y[r] = dot_u8(weights + r * cols, 1, x, cols);  // slow
}

kernel void dense_by_columns(global const uchar* weights, global const int* x, global int* y, int rows,
                             int cols) {
  const int r = get_global_id(0);
  if (r < rows) y[r] = dot_u8(&weights[r], rows, x, cols);
}
