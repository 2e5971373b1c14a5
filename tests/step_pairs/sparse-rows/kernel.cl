// The product of a CSR matrix and a vector.

__kernel void spmv(const int num_rows, __global const int* row_ptr, __global const int* col_idx,
                   __global const float* values, __global const float* x, __global float* y) {
  for (int row = get_global_id(0); row < num_rows; row += get_global_size(0)) {
    float dot_product = 0.0f;
    for (int nz = row_ptr[row]; nz < row_ptr[row + 1]; ++nz)  // slow
      dot_product += values[nz] * x[col_idx[nz]];             // slow
    y[row] = dot_product;
  }
}

#define LANES 64

// A group shares one row.
__kernel __attribute__((reqd_work_group_size(LANES, 1, 1))) void spmv_split(
    const int num_rows, __global const int* restrict row_ptr, __global const int* restrict col_idx,
    __global const float* restrict values, __global const float* restrict x, __global float* restrict y) {
  __local float parts[LANES];
  const int row = get_group_id(0), id = get_local_id(0), end = row_ptr[row + 1];
  float sum = 0.0f;
#pragma unroll 4
  for (int nz = row_ptr[row] + id; nz < end; nz += LANES) sum += values[nz] * x[col_idx[nz]];
  parts[id] = sum;
  for (int step = LANES / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step) parts[id] += parts[id + step];
  }
  if (id == 0) y[row] = parts[0];
}
