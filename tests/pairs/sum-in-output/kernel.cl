#define ELEM(m, r, c, ld) ((m)[(r) * (ld) + (c)])

__kernel void gemm_naive(int M, int N, int K, __global float* A, __global float* B,  // slow
                         __global float* C) {                                        // slow
  int j = get_global_id(0);
  int i = get_global_id(1);
  if (i < M && j < N) {
    ELEM(C, i, j, N) = 0.0f;
    for (int k = 0; k < K; k++) {
      ELEM(C, i, j, N) += ELEM(A, i, k, K) * ELEM(B, k, j, N);  // slow
    }
  }
}

__kernel void gemm_private(int M, int N, int K, __global float* A, __global float* B, __global float* C) {
  int j = get_global_id(0);
  int i = get_global_id(1);
  if (i < M && j < N) {
    float acc = 0.0f;
    for (int k = 0; k < K; k++) {
      acc += ELEM(A, i, k, K) * ELEM(B, k, j, N);
    }
    ELEM(C, i, j, N) = acc;
  }
}
