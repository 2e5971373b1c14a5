// A group takes TILES tiles, one after another. It fetches each into local memory in rows of ROW floats,
// and writes it out reversed.

#ifndef ROW
#define ROW 128
#endif
#ifndef TILE
#define TILE 1024
#define TILES 8
#endif
#if TILE % ROW != 0
#error "ROW must divide TILE"
#endif

void write_reversed(local const float* tile, global float* out) {
  for (uint i = get_local_id(0); i < TILE; i += get_local_size(0)) out[i] = tile[TILE - 1 - i];
}

event_t start_fetch(local float* tile, global const float* in) {
  event_t all_rows = async_work_group_copy(tile, in, ROW, 0);
  for (int row = ROW; row < TILE; row += ROW)
    all_rows = async_work_group_copy(tile + row, in + row, ROW, all_rows);
  return all_rows;
}

// One flat loop, however short the rows are: it keeps every work-item busy.
kernel void loop(global const float* in, global float* out) {
  local float tile[TILE];
  for (int index = 0; index < TILES; ++index) {
    const size_t first = (get_group_id(0) * TILES + index) * TILE;
    for (uint i = get_local_id(0); i < TILE; i += get_local_size(0)) tile[i] = in[first + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    write_reversed(tile, out + first);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

kernel void single_buffer(global const float* in, global float* out) {
  local float tile[TILE];
  for (int index = 0; index < TILES; ++index) {
    const size_t first = (get_group_id(0) * TILES + index) * TILE;
    event_t fetched = start_fetch(tile, in + first);
    wait_group_events(1, &fetched);
    write_reversed(tile, out + first);
    barrier(CLK_LOCAL_MEM_FENCE);  // neither a copy nor its wait is a barrier
  }
}

// The next tile is in flight while this one is used, if the device really copies asynchronously.
kernel void double_buffer(global const float* in, global float* out) {
  local float tiles[2][TILE];
  event_t fetched = start_fetch(tiles[0], in + get_group_id(0) * TILES * TILE);
  for (int index = 0; index < TILES; ++index) {
    const size_t first = (get_group_id(0) * TILES + index) * TILE;
    wait_group_events(1, &fetched);
    if (index + 1 < TILES) fetched = start_fetch(tiles[(index + 1) % 2], in + first + TILE);
    write_reversed(tiles[index % 2], out + first);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
