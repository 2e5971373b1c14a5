#define SHOPS 128
#define ADD_TO(totals, sale) atomic_add(&(totals)[(sale).x % SHOPS], (sale).y)

kernel void clear(global uint* totals) { totals[get_global_id(0)] = 0; }

kernel void tally(global const uint2* sales, global uint* totals, uint n) {
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
    const uint2 sale = sales[i];
    ADD_TO(totals, sale);  // slow
  }
}

kernel void tally_by_group(global const uint2* sales, global uint* totals, uint n) {
  local uint mine[SHOPS];
  const uint lid = get_local_id(0);
  if (lid < SHOPS) mine[lid] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
    const uint2 sale = sales[i];
    ADD_TO(mine, sale);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < SHOPS) atomic_add(totals + lid, mine[lid]);
}
