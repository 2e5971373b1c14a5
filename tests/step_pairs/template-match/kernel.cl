// The sum of absolute differences between a pattern and the window around each pixel.

float sample(global const float* image, int2 at, int2 size) {
  at = clamp(at, (int2)(0, 0), size - 1);
  return image[at.y * size.x + at.x];  // slow
}

kernel void match(global const float* image, global const float* pattern, global float* score, int2 size) {
  const int2 pos = (int2)(get_global_id(0), get_global_id(1));
  if (pos.x >= size.x || pos.y >= size.y) return;

  float sad = 0.0f;
  for (int v = 0; v < PATTERN_H; v++) {    // slow
    for (int u = 0; u < PATTERN_W; u++) {  // slow
      const int2 at = pos + (int2)(u - PATTERN_W / 2, v - PATTERN_H / 2);
      sad += fabs(sample(image, at, size) - pattern[v * PATTERN_W + u]);  // slow
    }
  }
  score[pos.y * size.x + pos.x] = sad;
}

#define ROWS 8
#define TILE_W (32 + PATTERN_W - 1)
#define TILE_H (4 * ROWS + PATTERN_H - 1)

// The group stages its windows once. Each work-item scores ROWS pixels, a column of the pattern at a time.
kernel __attribute__((reqd_work_group_size(32, 4, 1))) void match_tiled(global const float* restrict image,
                                                                        global const float* restrict pattern,
                                                                        global float* restrict score,
                                                                        int2 size) {
  local float tile[TILE_H][TILE_W];
  local float columns[PATTERN_W][PATTERN_H] __attribute__((aligned(16)));
  const int x = get_local_id(0), y = get_local_id(1) * ROWS, id = get_local_id(1) * 32 + x;
  const int2 corner = (int2)(get_group_id(0) * 32, get_group_id(1) * 4 * ROWS);
  for (int i = id; i < TILE_W * TILE_H; i += 128) {
    const int2 at = corner + (int2)(i % TILE_W - PATTERN_W / 2, i / TILE_W - PATTERN_H / 2);
    tile[i / TILE_W][i % TILE_W] = sample(image, at, size);
  }
  for (int i = id; i < PATTERN_W * PATTERN_H; i += 128) columns[i % PATTERN_W][i / PATTERN_W] = pattern[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (corner.x + x >= size.x || corner.y + y >= size.y) return;

  float sad[ROWS] = {0.0f};
  for (int u = 0; u < PATTERN_W; u++)
#pragma unroll
    for (int v = 0; v < PATTERN_H; v++)
#pragma unroll
      for (int r = 0; r < ROWS; r++) sad[r] += fabs(tile[y + r + v][x + u] - columns[u][v]);
#pragma unroll
  for (int r = 0; r < ROWS; r++)
    if (corner.y + y + r < size.y) score[(corner.y + y + r) * size.x + corner.x + x] = sad[r];
}
