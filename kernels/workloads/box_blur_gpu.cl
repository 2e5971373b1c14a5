// The tuned float box blur for a GPU. A group walks ROWS rows down a strip, BATCH rows at a time.
//
// Down: each work-item keeps running sums of its COLUMNS columns. The rows inside the mask wait in
// registers until they are subtracted, so each is loaded once. Across: the sums meet in local memory,
// and each work-item makes four outputs that share all but their ends. The sums start afresh in every
// group, so their error does not grow with the image.

#ifndef MASK_X
#define MASK_X 7
#define MASK_Y 7
#define GROUP 128
#define COLUMNS 4
#define FLOATS float4  // COLUMNS wide
#define BATCH 4
#define ROWS 32   // a multiple of BATCH
#define RAGGED 1  // 0 if the width is a multiple of 4
#endif
#define SPAN (GROUP * COLUMNS)
#define OUTPUTS (SPAN - (MASK_X + 6) / 8 * 8)  // strips overlap, and start on a 32-byte boundary
#define QUADS ((MASK_X + 6) / 4)

__attribute__((always_inline)) float4 four_means(local const float4* from) {
  float sums[4 * QUADS];
#pragma unroll
  for (int q = 0; q < QUADS; ++q) {
    const float4 four = from[q];
    sums[4 * q] = four.x, sums[4 * q + 1] = four.y, sums[4 * q + 2] = four.z, sums[4 * q + 3] = four.w;
  }
  float4 total;
  total.x = sums[0];
#pragma unroll
  for (int i = 1; i < MASK_X; ++i) total.x += sums[i];
  total.y = total.x + (sums[MASK_X] - sums[0]);
  total.z = total.y + (sums[MASK_X + 1] - sums[1]);
  total.w = total.z + (sums[MASK_X + 2] - sums[2]);
  return total * (1.0f / (MASK_X * MASK_Y));
}

__attribute__((always_inline)) void store_four(global float* to, float4 means, int room) {
  if (!RAGGED) *(global float4*)to = means;
  if (RAGGED) to[0] = means.x;
  if (RAGGED && room > 1) to[1] = means.y;
  if (RAGGED && room > 2) to[2] = means.z;
  if (RAGGED && room > 3) to[3] = means.w;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tuned(global const FLOATS* restrict in,
                                                                     global float* restrict out, int width,
                                                                     int height, int pitch) {
  local float4 shared[BATCH][SPAN / 4];
  const int lane = get_local_id(0), left = get_group_id(0) * OUTPUTS;
  const int top = get_group_id(1) * ROWS, rows = min(ROWS, height - top);

  // Every other group walks upwards. Two that share halo rows then read them at the same moment.
  const int step = get_group_id(1) % 2 ? 1 : -1;
  const long in_step = step * (pitch / COLUMNS), out_step = step * width;
  in += (long)(step > 0 ? top : top + rows + MASK_Y - 2) * (pitch / COLUMNS) +
        min(left / COLUMNS + lane, pitch / COLUMNS - 1);
  out += (long)(step > 0 ? top : top + rows - 1) * width + left;

  FLOATS window[MASK_Y - 1 + BATCH], next[BATCH], sum = 0;
#pragma unroll
  for (int j = 0; j < MASK_Y - 1; ++j) window[j] = in[j * in_step];
  in += (MASK_Y - 1) * in_step;
#pragma unroll
  for (int b = 0; b < BATCH; ++b) next[b] = in[min(b, rows - 1) * in_step];
#pragma unroll
  for (int j = 0; j < MASK_Y - 1; ++j) sum += window[j];

  for (int done = 0; done < rows; done += BATCH) {
#pragma unroll
    for (int b = 0; b < BATCH; ++b) {
      sum += window[MASK_Y - 1 + b] = next[b];
      ((local FLOATS*)shared[b])[lane] = sum;
      sum -= window[b];
    }
#pragma unroll
    for (int b = 0; b < BATCH; ++b) {
      if (done + BATCH + b < rows) next[b] = in[(done + BATCH + b) * in_step];
    }
#pragma unroll
    for (int j = 0; j < MASK_Y - 1; ++j) window[j] = window[j + BATCH];
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
    for (int task = 0; task < BATCH * COLUMNS / 4; ++task) {
      const int b = task * 4 / COLUMNS + lane / (SPAN / 4), x = lane % (SPAN / 4) * 4;
      if (x < OUTPUTS && left + x < width && done + b < rows) {
        store_four(out + (done + b) * out_step + x, four_means(&shared[b][x / 4]), width - left - x);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
