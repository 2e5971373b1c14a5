// The tensor error with a work-item for each candidate, one idea at a time. A candidate is three arrays
// [M][N][N], and its error is
//
//   sum over i,j,k,l,m,n of ( sum over r of A[r][i][j] B[r][k][l] C[r][m][n] - [j = k, l = m, n = i] )^2

#ifndef N
#define N 2
#define M 7
#endif
#define ENTRIES (N * N)
#define LENGTH (M * ENTRIES)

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

kernel void naive(global const float* a, global const float* b, global const float* c, global float* errors,
                  int batch, int side, int products) {
  const size_t id = get_global_id(0), first = id * products * side * side;
  if (id < batch) errors[id] = seven_loops(a + first, b + first, c + first, 1, side, products);
}

// Sizes that the compiler knows, so that it can unroll loops and keep values in registers.
kernel void fixed_sizes(global const float* a, global const float* b, global const float* c,
                        global float* errors, int batch) {
  const size_t id = get_global_id(0), first = id * LENGTH;
  if (id < batch) errors[id] = seven_loops(a + first, b + first, c + first, 1, N, M);
}

// Dot products of four r at a time, from a private copy padded with zeros, and a table of targets in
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

// Element e of every candidate, then element e + 1 of every candidate: neighbouring work-items now read
// neighbouring floats.
kernel void interleaved(global const float* a, global const float* b, global const float* c,
                        global float* errors, int batch) {
  const size_t id = get_global_id(0);
  if (id < batch) errors[id] = seven_loops(a + id, b + id, c + id, batch, N, M);
}

// Interleaved too. A B does not depend on m and n, so it is computed once for all of them.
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
      for (int mn = 0; mn < ENTRIES; ++mn)
        error = as_defined(error, t[mn], ij % N == kl / N && mn == kl % N * N + ij / N);
    }
  }
  errors[id] = error;
}
