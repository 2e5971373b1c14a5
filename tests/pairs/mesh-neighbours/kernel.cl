// Neighbour lists in ELL format. The low bits of a link are the node.
#define NODE(link) ((link) & (NODES - 1))

kernel void sum_neighbours(global const uint* links, global const uint* value, global uint* sums, int cells,
                           int degree) {
  const int cell = get_global_id(0);
  if (cell >= cells) return;
  uint sum = 0;
  for (int e = 0; e < degree; ++e) {
    const uint node = NODE(links[e * cells + cell]);
    sum += value[node] >> 4;  // slow
  }
  sums[cell] = sum;
}
