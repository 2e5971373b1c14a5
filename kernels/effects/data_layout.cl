// The same records in two layouts. With four fields, of which a kernel uses the first two:
//
//   array of structs      a b . . a b . . a b . . a b . .
//   structure of arrays   a a a a b b b b . . . . . . . .
//
// There is one work-item for each record.

#ifndef FIELDS
#define FIELDS 8
#define USED 2
#endif

typedef struct {
  uint field[FIELDS];
} Record;

kernel void structs_read(global const Record* restrict in, global uint* restrict out) {
  const size_t i = get_global_id(0);
  uint sum = 0;
#pragma unroll
  for (int f = 0; f < USED; ++f) sum += in[i].field[f];
  out[i] = sum;
}

kernel void arrays_read(global const uint* restrict in, global uint* restrict out) {
  const size_t i = get_global_id(0);
  uint sum = 0;
#pragma unroll
  for (int f = 0; f < USED; ++f) sum += in[f * get_global_size(0) + i];
  out[i] = sum;
}

kernel void structs_write(global const uint* restrict in, global Record* restrict out) {
  const size_t i = get_global_id(0);
#pragma unroll
  for (int f = 0; f < USED; ++f) out[i].field[f] = in[i] + f;
}

kernel void arrays_write(global const uint* restrict in, global uint* restrict out) {
  const size_t i = get_global_id(0);
#pragma unroll
  for (int f = 0; f < USED; ++f) out[f * get_global_size(0) + i] = in[i] + f;
}

// A vector is a struct too.
kernel void lane_read(global const uint4* restrict in, global uint* restrict out) {
  out[get_global_id(0)] = in[get_global_id(0)].x;
}

kernel void lane_write(global const uint* restrict in, global uint4* restrict out) {
  out[get_global_id(0)].x = in[get_global_id(0)];
}

// Copies of points with three coordinates.
kernel void triples_packed(global const uint* restrict in, global uint* restrict out) {
  vstore3(vload3(get_global_id(0), in), get_global_id(0), out);
}

kernel void triples_planar(global const uint* restrict in, global uint* restrict out) {
#pragma unroll
  for (int f = 0; f < 3; ++f) {
    const size_t at = f * get_global_size(0) + get_global_id(0);
    out[at] = in[at];
  }
}
