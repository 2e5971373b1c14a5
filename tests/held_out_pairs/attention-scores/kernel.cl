#define TS 32

__kernel void qk_scores(__global const float* q, __global const float* k, __global float* scores, int seq, int dim, float scale) {
  __local float qs[TS][TS];
  __local float ks[TS][TS];  // slow
  const int tx = get_local_id(0), ty = get_local_id(1);
  q += (get_group_id(1) * TS + ty) * dim;
  k += (get_group_id(0) * TS + ty) * dim;
  float acc = 0.0f;
  for (int d0 = 0; d0 < dim; d0 += TS) {
    qs[ty][tx] = q[d0 + tx];
    ks[ty][tx] = k[d0 + tx];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 0; d < TS; d++)
      acc += qs[ty][d] * ks[tx][d];  // slow
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  scores[get_global_id(1) * seq + get_global_id(0)] = acc * scale;
}

__kernel void qk_scores_v2(__global const float* q, __global const float* k, __global float* scores, int seq, int dim, float scale) {
  __local float qs[TS][TS];
  __local float ks[TS][TS + 1];
  const int tx = get_local_id(0), ty = get_local_id(1);
  q += (get_group_id(1) * TS + ty) * dim;
  k += (get_group_id(0) * TS + ty) * dim;
  float acc = 0.0f;
  for (int d0 = 0; d0 < dim; d0 += TS) {
    qs[ty][tx] = q[d0 + tx];
    ks[ty][tx] = k[d0 + tx];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 0; d < TS; d++)
      acc += qs[ty][d] * ks[tx][d];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  scores[get_global_id(1) * seq + get_global_id(0)] = acc * scale;
}
