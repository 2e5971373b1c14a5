// Every output takes `steps` FMAs, each with a factor from a small table that stays in cache. The
// OUTPUTS sums of a work-item share each factor, so the loads per output fall as 1 / OUTPUTS.

#ifndef OUTPUTS
#define OUTPUTS 16
#endif
#ifndef TABLE_ROWS
#define TABLE_ROWS 32
#define TABLE_COLUMNS 256
#endif

// Unless RUN_TIME_INDEX is 0, the compiler cannot tell which element an index names, although `zero`
// makes it the same one. Registers have no addresses, so the array then has to live in memory.
#ifndef RUN_TIME_INDEX
#define RUN_TIME_INDEX 0
#endif

kernel void sums(global const float* factors, global float* out, int steps, int zero) {
  const size_t column = get_global_id(0), first_row = get_global_id(1) * OUTPUTS;
  float sum[OUTPUTS];
#pragma unroll
  for (int k = 0; k < OUTPUTS; ++k) sum[k] = (int)first_row + k;

  for (int step = 0; step < steps; ++step) {
    const float factor = factors[(step % TABLE_ROWS) * TABLE_COLUMNS + (uint)column % TABLE_COLUMNS];
    const int shift = RUN_TIME_INDEX ? (step & zero) : 0;
#pragma unroll
    for (int k = 0; k < OUTPUTS; ++k) sum[k + shift] = sum[k + shift] * factor + 1;
  }

#pragma unroll
  for (int k = 0; k < OUTPUTS; ++k) out[(first_row + k) * get_global_size(0) + column] = sum[k];
}
