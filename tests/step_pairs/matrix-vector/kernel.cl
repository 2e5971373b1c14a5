// y = A * x + y, for a row-major matrix.
typedef float real;

__kernel void gemv(__global const real* A, __global const real* x, __global real* y, int rows, int cols) {
  int i = get_global_id(0);
  if (i < rows) {
    int j;
    for (j = 0; j < cols; j++) {       // slow
      y[i] += A[i * cols + j] * x[j];  // slow
    }
  }
}

#define GROUP 128

// A group shares one row.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void gemv_split(__global const real* restrict A,
                                                                            __global const real* restrict x,
                                                                            __global real* restrict y,
                                                                            int rows, int cols) {
  __local real parts[GROUP];
  const int i = get_group_id(0), id = get_local_id(0);
  real sum = 0;
#pragma unroll 8
  for (int j = id; j < cols; j += GROUP) sum += A[i * cols + j] * x[j];
  parts[id] = sum;
  for (int step = GROUP / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step) parts[id] += parts[id + step];
  }
  if (id == 0) y[i] += parts[0];
}
