// A float box blur, one step at a time. out[y][x] is the mean of the MASK_X x MASK_Y inputs whose top left
// corner is in[y][x]. A separable variant runs twice: with MASK_Y 1, and then with MASK_X 1.
//
//   1. naive        one output per work-item
//   2. blocked      a block of outputs per work-item, in adjacent or interleaved columns
//   3. staged       step 2 from a copy in local memory
//   4. running_sum  two loads per output whatever the mask, in one direction per launch
//   5. scanline     running sums down and plain sums across, in one launch
//
// The tuned kernels follow in box_blur_gpu.cl and box_blur_cpu.cl.

#ifndef MASK_X
#define MASK_X 7
#define MASK_Y 7
#endif
#ifndef BLOCK_X
#define BLOCK_X 8  // a work-item's outputs
#define BLOCK_Y 8
#define CACHE_X 4  // the columns that it finishes before it starts on the next
#define INTERLEAVED 0
#endif
#ifndef RUN
#define RUN 128  // outputs between restarts of a running sum, which keep its error from growing
#endif
#ifndef SCANLINE_GROUP
#define SCANLINE_GROUP 256
#endif
#if BLOCK_X % CACHE_X != 0
#error "CACHE_X must divide BLOCK_X"
#endif
#if MASK_X > SCANLINE_GROUP
#error "a scanline's group must be as wide as the mask"
#endif
#define SHARE (1.0f / (MASK_X * MASK_Y))

float mean(global const float* corner, int pitch) {
  float sum = 0;
  for (int j = 0; j < MASK_Y; ++j) {
#pragma unroll
    for (int i = 0; i < MASK_X; ++i) sum += corner[(long)j * pitch + i];
  }
  return sum * SHARE;
}

// 1.
kernel void naive(global const float* in, global float* out, int width, int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[y * width + x] = mean(in + y * pitch + x, pitch);
}

// 2. Which work-item takes each column, for a group of 3 and a BLOCK_X of 4:
//
//   adjacent     0 0 0 0 1 1 1 1 2 2 2 2
//   INTERLEAVED  0 1 2 0 1 2 0 1 2 0 1 2
kernel void blocked(global const float* in, global float* out, int width, int height, int pitch) {
  const size_t group = get_local_size(0), local_id = get_local_id(0);
  const size_t left = get_group_id(0) * group * BLOCK_X, top = get_global_id(1) * BLOCK_Y;
  for (int first = 0; first < BLOCK_X; first += CACHE_X) {
    for (size_t y = top; y < top + BLOCK_Y && y < height; ++y) {
      for (int column = first; column < first + CACHE_X; ++column) {
        const size_t x = left + (INTERLEAVED ? column * group + local_id : local_id * BLOCK_X + column);
        if (x < width) out[y * width + x] = mean(in + y * pitch + x, pitch);
      }
    }
  }
}

// 3. `blocked`, from a copy of each cache block. Every work-item has a part of `staging` to itself.
kernel void staged(global const float* in, global float* out, local float* staging, int width, int height,
                   int pitch) {
  enum { kColumns = CACHE_X + MASK_X - 1, kRows = BLOCK_Y + MASK_Y - 1 };
  local float* mine = staging + (get_local_id(1) * get_local_size(0) + get_local_id(0)) * kRows * kColumns;
  const size_t top = get_global_id(1) * BLOCK_Y;
  for (int first = 0; first < BLOCK_X; first += CACHE_X) {
    const size_t left = get_global_id(0) * BLOCK_X + first;
    for (int y = 0; y < kRows && top + y < height + MASK_Y - 1; ++y) {
      for (int x = 0; x < kColumns; ++x) {
        if (left + x < pitch) mine[y * kColumns + x] = in[(top + y) * pitch + left + x];
      }
    }
    for (int y = 0; y < BLOCK_Y && top + y < height; ++y) {
      for (int x = 0; x < CACHE_X; ++x) {
        if (left + x >= width) continue;
        float sum = 0;
        for (int j = 0; j < MASK_Y; ++j) {
#pragma unroll
          for (int i = 0; i < MASK_X; ++i) sum += mine[(y + j) * kColumns + x + i];
        }
        out[(top + y) * width + left + x] = sum * SHARE;
      }
    }
  }
}

// 4. One pass of running sums: add the input that enters the mask, and subtract the one that leaves it.
kernel void running_sum(global const float* in, global float* out, int width, int height, int pitch) {
  const bool down = MASK_X == 1;
  const long x = get_global_id(0) * (down ? 1 : RUN), y = get_global_id(1) * (down ? RUN : 1);
  if (x >= width || y >= height) return;
  const long in_step = down ? pitch : 1, out_step = down ? width : 1, last = MASK_X * MASK_Y - 1;
  in += y * pitch + x;
  out += y * width + x;
  float sum = 0;
  for (int k = 0; k < last; ++k) sum += in[k * in_step];
  for (int k = 0; k < min((long)RUN, down ? height - y : width - x); ++k) {
    sum += in[(k + last) * in_step];
    out[k * out_step] = sum * SHARE;
    sum -= in[k * in_step];
  }
}

// 5. Both passes in one kernel. A group moves down a strip; each work-item keeps one column's running sum,
// and shares it through local memory. Strips overlap by the halo.
kernel void scanline(global const float* in, global float* out, int width, int height, int pitch) {
  local float column_sums[SCANLINE_GROUP];
  const int local_id = get_local_id(0), outputs = SCANLINE_GROUP - (MASK_X - 1);
  const int x = get_group_id(0) * outputs + local_id, top = get_group_id(1) * RUN;
  in += min(x, pitch - 1);
  float column_sum = 0;
  for (long y = top; y < top + MASK_Y - 1; ++y) column_sum += in[y * pitch];
  for (long y = top; y < min(top + RUN, height); ++y) {
    column_sum += in[(y + MASK_Y - 1) * pitch];
    column_sums[local_id] = column_sum;
    column_sum -= in[y * pitch];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (local_id < outputs && x < width) {
      float sum = 0;
#pragma unroll
      for (int i = 0; i < MASK_X; ++i) sum += column_sums[local_id + i];
      out[y * width + x] = sum * SHARE;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
