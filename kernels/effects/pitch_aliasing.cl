// A group reads a piece of one column, and the next group the piece beside it. The cache lines of the
// first serve the next 15 too, if the cache can hold them all. Only `pitch` changes.
//
//            <---------- pitch ---------->
//   band 0   g0 g1 g2 ...                    local id 0
//            g0 g1 g2 ...                    local id 1
//   band 1   h0 h1 h2 ...                    local id 0
//            h0 h1 h2 ...                    local id 1
//
// The groups g0, g1, ... write their pieces one after another, so the stores are contiguous.
kernel void walk_columns(global const float* in, global float* out, int pitch) {
  const size_t local_id = get_local_id(0), column = get_global_id(1), band = get_global_id(2);
  const size_t rows = get_local_size(0);
  out[(band * get_global_size(1) + column) * rows + local_id] = in[(band * rows + local_id) * pitch + column];
}
