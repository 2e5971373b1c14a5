// For each frequency, every beam is a weighted sum of the antennas. Both inputs have antennas innermost.
typedef float2 cfloat;

cfloat add_product(cfloat sum, cfloat w, cfloat s) {
  sum.x += w.x * s.x;
  sum.x += w.y * s.y;
  sum.y += w.x * s.y;
  sum.y -= w.y * s.x;
  return sum;
}

kernel void form_beams(global const cfloat* weights, global const cfloat* samples, global cfloat* beams,
                       uint n_beams, uint n_times, uint n_antennas) {
  const uint time = get_global_id(0), beam = get_global_id(1), freq = get_global_id(2);
  if (time >= n_times) return;
  if (beam >= n_beams) return;

  weights += (freq * n_beams + beam) * n_antennas;
  samples += (freq * n_times + time) * n_antennas;  // slow
  cfloat sum = (cfloat)(0.0f, 0.0f);
  for (uint a = 0; a != n_antennas; ++a) sum = add_product(sum, weights[a], samples[a]);  // slow
  beams[(freq * n_beams + beam) * n_times + time] = sum;
}

#define TILE 64
#define DEPTH 8

// A group of 16x16 computes TILE beams at TILE times, 4x4 per work-item.
kernel __attribute__((reqd_work_group_size(16, 16, 1))) void form_beams_tiled(
    global const cfloat* restrict weights, global const cfloat* restrict samples,
    global cfloat* restrict beams, uint n_beams, uint n_times, uint n_antennas) {
  local cfloat w[DEPTH][TILE + 2] __attribute__((aligned(16)));
  local cfloat s[DEPTH][TILE + 2];
  const uint x = get_local_id(0), y = get_local_id(1), id = 16 * y + x;
  const uint time0 = get_group_id(0) * TILE, beam0 = get_group_id(1) * TILE, freq = get_global_id(2);
  weights += (freq * n_beams + beam0) * n_antennas;
  samples += (freq * n_times + time0) * n_antennas;

  cfloat sum[4][4];
#pragma unroll
  for (uint i = 0; i < 16; ++i) sum[i / 4][i % 4] = 0.0f;
  for (uint start = 0; start < n_antennas; start += DEPTH) {
#pragma unroll
    for (uint pass = 0; pass < 2; ++pass) {
      const uint row = id / DEPTH + 32 * pass, a = start + id % DEPTH;
      w[id % DEPTH][row] = a < n_antennas && beam0 + row < n_beams ? weights[row * n_antennas + a] : 0.0f;
      s[id % DEPTH][row] = a < n_antennas && time0 + row < n_times ? samples[row * n_antennas + a] : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint a = 0; a < DEPTH; ++a)
#pragma unroll
      for (uint i = 0; i < 4; ++i)
#pragma unroll
        for (uint j = 0; j < 4; ++j) sum[i][j] = add_product(sum[i][j], w[a][4 * y + i], s[a][x + 16 * j]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (uint i = 0; i < 4; ++i)
#pragma unroll
    for (uint j = 0; j < 4; ++j) {
      const uint beam = beam0 + 4 * y + i, time = time0 + x + 16 * j;
      if (beam < n_beams && time < n_times) beams[(freq * n_beams + beam) * n_times + time] = sum[i][j];
    }
}
