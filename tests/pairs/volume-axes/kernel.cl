#include "grid.h"

kernel void laplace_ijk(global const real* u, global real* lap, int ni, int nj, int nk) {
  int i = get_global_id(0);
  int j = get_global_id(1);
  int k = get_global_id(2);
  if (i >= ni || j >= nj || k >= nk) return;
  real s = -6 * u[PADDED(i, j, k)];                      // slow
  s += u[PADDED(i - 1, j, k)] + u[PADDED(i + 1, j, k)];  // slow
  s += u[PADDED(i, j - 1, k)] + u[PADDED(i, j + 1, k)];  // slow
  s += u[PADDED(i, j, k - 1)] + u[PADDED(i, j, k + 1)];  // slow
  lap[INNER(i, j, k)] = s;                               // slow
}

kernel void laplace_kji(global const real* u, global real* lap, int ni, int nj, int nk) {
  int i = get_global_id(2);
  int j = get_global_id(1);
  int k = get_global_id(0);
  if (i >= ni || j >= nj || k >= nk) return;
  real s = -6 * u[PADDED(i, j, k)];
  s += u[PADDED(i - 1, j, k)] + u[PADDED(i + 1, j, k)];
  s += u[PADDED(i, j - 1, k)] + u[PADDED(i, j + 1, k)];
  s += u[PADDED(i, j, k - 1)] + u[PADDED(i, j, k + 1)];
  lap[INNER(i, j, k)] = s;
}
