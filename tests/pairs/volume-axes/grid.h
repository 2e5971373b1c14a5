#ifndef GRID_H
#define GRID_H

typedef float real;

// C order. The padded grid has one ghost cell on every side.
#define INNER(i, j, k) (((i)*nj + (j)) * nk + (k))
#define PADDED(i, j, k) ((((i) + 1) * (nj + 2) + (j) + 1) * (nk + 2) + (k) + 1)

#endif
