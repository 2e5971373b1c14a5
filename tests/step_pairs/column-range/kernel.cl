// The least and the greatest value in each column of a table.

kernel void column_range(global const float* table, global float2* range, const uint rows, const uint cols) {
  const uint col = get_global_id(0);
  if (col >= cols) return;

  float lo = INFINITY, hi = -INFINITY;
  uint row = 0;
  while (row < rows) {                        // slow
    const float v = table[row * cols + col];  // slow
    lo = fmin(lo, v);                         // slow
    hi = fmax(hi, v);                         // slow
    ++row;
  }
  range[col] = (float2)(lo, hi);
}

#define ACROSS 16
#define DOWN 32

// DOWN work-items share each column, and a group's rows stay contiguous in memory.
kernel __attribute__((reqd_work_group_size(ACROSS, DOWN, 1))) void column_range_split(
    global const float* restrict table, global float2* restrict range, const uint rows, const uint cols) {
  local float2 parts[DOWN][ACROSS];
  const uint col = get_global_id(0), x = get_local_id(0), y = get_local_id(1);

  float lo = INFINITY, hi = -INFINITY;
  if (col < cols) {
#pragma unroll 16
    for (uint row = y; row < rows; row += DOWN) {
      const float v = table[row * cols + col];
      lo = fmin(lo, v);
      hi = fmax(hi, v);
    }
  }
  for (uint step = DOWN / 2; step > 0; step /= 2) {
    if (y >= step && y < 2 * step) parts[y][x] = (float2)(lo, hi);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (y < step) {
      lo = fmin(lo, parts[y + step][x].x);
      hi = fmax(hi, parts[y + step][x].y);
    }
  }
  if (y == 0 && col < cols) range[col] = (float2)(lo, hi);
}
