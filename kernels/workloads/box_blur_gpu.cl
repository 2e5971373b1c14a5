// The tuned float box blur for a GPU. A group slides a window down some rows of a strip, BATCH rows at a
// time. Its sums start afresh, so their error does not grow with the image. For each batch:
//
//   1. Down: a work-item updates the running sums of its COLUMNS columns, and puts them in local memory.
//      The rows inside the mask wait in registers until they are subtracted, so each is loaded once.
//   2. It starts the next batch's loads, which are then in flight during steps 3 and 4, and in a long
//      strip has the batch after that fetched into the cache.
//   3. Across: a work-item makes RUN outputs of one row, which share all but their ends.
//   4. They go out through local memory, so that the stores coalesce wherever a row starts.
//
//   a strip's sums   [------- OUTPUTS -------)[OVERLAP)
//   the next strip                            [------- OUTPUTS -------)[OVERLAP)

#include "gpu_prefetch.h"

#ifndef MASK_X
#define MASK_X 7
#define MASK_Y 7
#define GROUP 128
#define COLUMNS 2
#define FLOATS float2  // COLUMNS wide
#define BATCH 8
#define OVERLAP 8  // the halo, rounded up so that every strip starts on a 32-byte sector
#endif
#define SPAN (GROUP * COLUMNS)
#define OUTPUTS (SPAN - OVERLAP)
#define RUN BATCH                           // which gives a work-item about COLUMNS runs
#define RUNS (OUTPUTS / RUN)                // in a row
#define QUADS ((MASK_X + RUN - 1 + 3) / 4)  // float4s that hold the sums of a run
#define CHAINS (MASK_X > 17 ? 4 : 1)        // of additions, side by side
#if OVERLAP < MASK_X - 1 || OUTPUTS <= 0 || OUTPUTS % RUN != 0 || RUN % 4 != 0
#error "OVERLAP must cover the halo, and leave whole runs of whole float4s"
#endif

// The first box is added up, and the others follow as a running sum.
__attribute__((always_inline)) void make_run(local float4* to, local const float4* from) {
  float sums[4 * QUADS], chains[CHAINS], means[RUN];
#pragma unroll
  for (int q = 0; q < QUADS; ++q) {
    const float4 four = from[q];
    sums[4 * q] = four.x, sums[4 * q + 1] = four.y, sums[4 * q + 2] = four.z, sums[4 * q + 3] = four.w;
  }
#pragma unroll
  for (int i = 0; i < MASK_X; ++i) chains[i % CHAINS] = i < CHAINS ? sums[i] : chains[i % CHAINS] + sums[i];
  float total = chains[0];
#pragma unroll
  for (int i = 1; i < CHAINS; ++i) total += chains[i];
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    if (i > 0) total += sums[MASK_X + i - 1] - sums[i - 1];
    means[i] = total * (1.0f / (MASK_X * MASK_Y));
  }
#pragma unroll
  for (int i = 0; i < RUN; i += 4) to[i / 4] = (float4)(means[i], means[i + 1], means[i + 2], means[i + 3]);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tuned(global const FLOATS* restrict in,
                                                                     global float* restrict out, int width,
                                                                     int height, int pitch, int strip_rows) {
  // In step 3 neighbouring work-items take different rows, which an odd pitch puts in different banks.
  local float4 column_sums[BATCH][(SPAN / 4) | 1], means[BATCH][(OUTPUTS / 4) | 1];
  const int local_id = get_local_id(0), left = get_group_id(0) * OUTPUTS;
  const int top = get_group_id(1) * strip_rows, rows = min(strip_rows, height - top);

  // Every other group slides upwards. Two that share halo rows then read them at about the same moment,
  // so that one of them finds the rows in cache.
  const int step = get_group_id(1) % 2 ? 1 : -1;
  const long in_step = step * (pitch / COLUMNS), out_step = step * width;
  const int own = min(local_id, (pitch - left) / COLUMNS - 1);
  in += (long)(step > 0 ? top : top + rows + MASK_Y - 2) * (pitch / COLUMNS) + left / COLUMNS + own;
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
    const int later = done + 2 * BATCH + local_id % BATCH, line = local_id / BATCH * 32;
    if (later < rows && line < min(SPAN, pitch - left))
      fetch_line((global const float*)(in + later * in_step - own) + line);
#pragma unroll
    for (int j = 0; j < MASK_Y - 1; ++j) window[j] = window[j + BATCH];
    barrier(CLK_LOCAL_MEM_FENCE);

    // 3.
#pragma unroll
    for (int first = 0; first < BATCH * RUNS; first += GROUP) {
      const uint task = first + local_id, b = task % BATCH, x = (task / BATCH) * RUN;
      if (x < OUTPUTS && left + x < width) make_run(&means[b][x / 4], &column_sums[b][x / 4]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // 4.
#pragma unroll
    for (int c = 0; c < COLUMNS; ++c) {
      const int x = c * GROUP + local_id;
      if (x >= OUTPUTS || left + x >= width) continue;
      global float* to = out + done * out_step + x;
#pragma unroll
      for (int b = 0; b < BATCH; ++b, to += out_step) {
        if (done + b < rows) *to = ((local const float*)means[b])[x];
      }
    }
  }
}
