// The tuned float box blur for a GPU. A group slides a window ROWS rows down a strip, BATCH rows at a time.
// Its sums start afresh, so their error does not grow with the image. For each batch:
//
//   1. Down: a work-item updates the running sums of its COLUMNS columns, and puts them in local memory.
//      The rows inside the mask wait in registers until they are subtracted, so each is loaded once.
//   2. It starts the next batch's loads, which are then in flight during step 3.
//   3. Across: a work-item makes four outputs at a time, which share all but their ends.
//
//   a strip's sums   [------- OUTPUTS -------)[OVERLAP)
//   the next strip                            [------- OUTPUTS -------)[OVERLAP)

#ifndef MASK_X
#define MASK_X 7
#define MASK_Y 7
#define GROUP 128
#define COLUMNS 4
#define FLOATS float4  // COLUMNS wide
#define BATCH 4
#define ROWS 32
#define OVERLAP 8  // the halo, rounded up so that every strip starts on a 32-byte sector
#define RAGGED 1   // 0 if the width is a multiple of 4
#endif
#define SPAN (GROUP * COLUMNS)
#define OUTPUTS (SPAN - OVERLAP)
#define QUADS ((MASK_X + 3 + 3) / 4)  // float4s that hold the MASK_X + 3 sums of four outputs
#if ROWS % BATCH != 0 || (BATCH * COLUMNS) % 4 != 0
#error "BATCH must divide ROWS, and give a work-item whole float4s"
#endif
#if OVERLAP < MASK_X - 1 || OVERLAP % 4 != 0 || OUTPUTS <= 0
#error "OVERLAP must be whole float4s that cover the halo, and leave room for outputs"
#endif

// The first of four neighbouring boxes is added up, and the others follow as a running sum.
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

// `room` floats remain in the row.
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
  local float4 column_sums[BATCH][SPAN / 4];
  const int local_id = get_local_id(0), left = get_group_id(0) * OUTPUTS;
  const int top = get_group_id(1) * ROWS, rows = min(ROWS, height - top);

  // Every other group slides upwards. Two that share halo rows then read them at about the same moment,
  // so that one of them finds the rows in cache.
  const int step = get_group_id(1) % 2 ? 1 : -1;
  const long in_step = step * (pitch / COLUMNS), out_step = step * width;
  in += (long)(step > 0 ? top : top + rows + MASK_Y - 2) * (pitch / COLUMNS) +
        min(left / COLUMNS + local_id, pitch / COLUMNS - 1);
  out += (long)(step > 0 ? top : top + rows - 1) * width + left;

  // All but one row of the first box, and the first batch.
  FLOATS window[MASK_Y - 1 + BATCH], next[BATCH], sum = 0;
#pragma unroll
  for (int j = 0; j < MASK_Y - 1; ++j) window[j] = in[j * in_step];
  in += (MASK_Y - 1) * in_step;
#pragma unroll
  for (int b = 0; b < BATCH; ++b) next[b] = in[min(b, rows - 1) * in_step];
#pragma unroll
  for (int j = 0; j < MASK_Y - 1; ++j) sum += window[j];

  for (int done = 0; done < rows; done += BATCH) {
    // 1.
#pragma unroll
    for (int b = 0; b < BATCH; ++b) {
      window[MASK_Y - 1 + b] = next[b];
      sum += next[b];
      ((local FLOATS*)column_sums[b])[local_id] = sum;
      sum -= window[b];
    }

    // 2.
#pragma unroll
    for (int b = 0; b < BATCH; ++b) {
      if (done + BATCH + b < rows) next[b] = in[(done + BATCH + b) * in_step];
    }
#pragma unroll
    for (int j = 0; j < MASK_Y - 1; ++j) window[j] = window[j + BATCH];
    barrier(CLK_LOCAL_MEM_FENCE);

    // 3. The batch's float4s are distributed over the group, row after row.
#pragma unroll
    for (int task = 0; task < BATCH * COLUMNS / 4; ++task) {
      const int b = task * 4 / COLUMNS + local_id / (SPAN / 4), x = (local_id % (SPAN / 4)) * 4;
      if (x < OUTPUTS && left + x < width && done + b < rows) {
        store_four(out + (done + b) * out_step + x, four_means(&column_sums[b][x / 4]), width - left - x);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
