// The tensor error with a work-item per candidate, one step at a time. A candidate is three arrays
// [M][N][N], and its error is
//
//   sum over i,j,k,l,m,n of ( sum over r of A[r][i][j] B[r][k][l] C[r][m][n] - [j = k, l = m, n = i] )^2
//
//   1. naive         seven loops
//   2. fixed_sizes   the same with N and M compiled in
//   3. dot_products  float4 dot products from a private copy
//   4. interleaved   step 2 on a structure of arrays, so that the loads coalesce
//   5. hoisted       step 4 with A B computed once for all m and n
//
// tensor_error_groups.cl continues with a work-group per candidate. An index `ij` stands for i * N + j.

#ifndef N
#define N 2
#define M 7
#endif
#define ENTRIES (N * N)
#define LENGTH (M * ENTRIES)

// Whether j = k, l = m and n = i.
#define IS_TARGET(ij, kl, mn) ((ij) % N == (kl) / N && (mn) == ((kl) % N) * N + (ij) / N)

// The line that adds a tensor element `t` to the error, and two changes to it that test its cost.
#ifndef ACCUMULATE
#define ACCUMULATE as_defined
#endif
float as_defined(float error, float t, bool is_target) { return error + (t - is_target) * (t - is_target); }
float plain_sum(float error, float t, bool is_target) { return error + t; }
float removed(float error, float t, bool is_target) { return error; }  // nothing now needs the loops

// A candidate's elements are `step` apart.
__attribute__((always_inline)) float seven_loops(global const float* a, global const float* b,
                                                 global const float* c, size_t step, int side, int products) {
  float error = 0;
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j)
      for (int k = 0; k < side; ++k)
        for (int l = 0; l < side; ++l)
          for (int m = 0; m < side; ++m)
            for (int n = 0; n < side; ++n) {
              float t = 0;
              for (int r = 0; r < products; ++r) {
                t += a[((r * side + i) * side + j) * step] * b[((r * side + k) * side + l) * step] *
                     c[((r * side + m) * side + n) * step];
              }
              error = ACCUMULATE(error, t, j == k && l == m && n == i);
            }
  return error;
}

// 1.
kernel void naive(global const float* a, global const float* b, global const float* c, global float* errors,
                  int batch, int side, int products) {
  const size_t id = get_global_id(0), first = id * products * side * side;
  if (id < batch) errors[id] = seven_loops(a + first, b + first, c + first, 1, side, products);
}

// 2. Sizes that the compiler knows, so that it can unroll loops and keep values in registers.
kernel void fixed_sizes(global const float* a, global const float* b, global const float* c,
                        global float* errors, int batch) {
  const size_t id = get_global_id(0), first = id * LENGTH;
  if (id < batch) errors[id] = seven_loops(a + first, b + first, c + first, 1, N, M);
}

// 3. Dot products of four r at a time, from a private copy padded with zeros, and a table of targets in
// local memory. Rounding M up, not down, is what keeps it right when 4 does not divide M.
#define QUADS ((M + 3) / 4)

float4 four_products(global const float* entry, int quad) {
  const int r = 4 * quad;
  return (float4)(entry[r * ENTRIES], r + 1 < M ? entry[(r + 1) * ENTRIES] : 0,
                  r + 2 < M ? entry[(r + 2) * ENTRIES] : 0, r + 3 < M ? entry[(r + 3) * ENTRIES] : 0);
}

kernel void dot_products(global const float* a, global const float* b, global const float* c,
                         global float* errors, int batch, global const uchar* targets) {
  local uchar target[ENTRIES * ENTRIES * ENTRIES];
  for (int t = get_local_id(0); t < ENTRIES * ENTRIES * ENTRIES; t += get_local_size(0))
    target[t] = targets[t];
  barrier(CLK_LOCAL_MEM_FENCE);
  const size_t id = get_global_id(0);
  if (id >= batch) return;

  float4 my_a[ENTRIES][QUADS], my_b[ENTRIES][QUADS], my_c[ENTRIES][QUADS];
  for (int entry = 0; entry < ENTRIES; ++entry) {
    for (int quad = 0; quad < QUADS; ++quad) {
      my_a[entry][quad] = four_products(a + id * LENGTH + entry, quad);
      my_b[entry][quad] = four_products(b + id * LENGTH + entry, quad);
      my_c[entry][quad] = four_products(c + id * LENGTH + entry, quad);
    }
  }
  float error = 0;
  for (int ij = 0; ij < ENTRIES; ++ij)
    for (int kl = 0; kl < ENTRIES; ++kl)
      for (int mn = 0; mn < ENTRIES; ++mn) {
        float t = -(float)target[(ij * ENTRIES + kl) * ENTRIES + mn];
#pragma unroll
        for (int quad = 0; quad < QUADS; ++quad) t += dot(my_a[ij][quad] * my_b[kl][quad], my_c[mn][quad]);
        error += t * t;
      }
  errors[id] = error;
}

// 4. Neighbouring work-items now read neighbouring floats. For candidates p, q and r:
//
//   array of structures   p0 p1 p2 ..  q0 q1 q2 ..  r0 r1 r2 ..
//   structure of arrays   p0 q0 r0 ..  p1 q1 r1 ..  p2 q2 r2 ..
kernel void interleaved(global const float* a, global const float* b, global const float* c,
                        global float* errors, int batch) {
  const size_t id = get_global_id(0);
  if (id < batch) errors[id] = seven_loops(a + id, b + id, c + id, batch, N, M);
}

// 5. A structure of arrays too. A B does not depend on m and n, so it is computed once for all of them.
kernel void hoisted(global const float* a, global const float* b, global const float* c, global float* errors,
                    int batch) {
  const size_t id = get_global_id(0), step = batch;
  if (id >= batch) return;
  float error = 0;
  for (int ij = 0; ij < ENTRIES; ++ij) {
    for (int kl = 0; kl < ENTRIES; ++kl) {
      float t[ENTRIES] = {0};
      for (int r = 0; r < M; ++r) {
        const float ab = a[(r * ENTRIES + ij) * step + id] * b[(r * ENTRIES + kl) * step + id];
#pragma unroll
        for (int mn = 0; mn < ENTRIES; ++mn) t[mn] += ab * c[(r * ENTRIES + mn) * step + id];
      }
#pragma unroll
      for (int mn = 0; mn < ENTRIES; ++mn) error = as_defined(error, t[mn], IS_TARGET(ij, kl, mn));
    }
  }
  errors[id] = error;
}
