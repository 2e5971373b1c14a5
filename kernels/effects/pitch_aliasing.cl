// A group reads a piece of one column, and the next group the piece beside it. The cache lines of the
// first serve the next 15 too, if the cache can hold them all. Only `pitch` changes.
kernel void walk_columns(global const float* in, global float* out, int pitch) {
  const size_t lane = get_local_id(0), column = get_global_id(1), band = get_global_id(2);
  const size_t rows = get_local_size(0);
  out[(band * get_global_size(1) + column) * rows + lane] = in[(band * rows + lane) * pitch + column];
}
