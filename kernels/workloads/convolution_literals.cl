// 3x3 filters with their weights written into the source. The layout is that of convolution.cl.
//
//   1. equal_weights    one multiplication per pixel
//   2. float_literals   nine of them
//   3. double_literals  the same nine, in double precision by accident

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define AT(row, column) in[(y + (row)) * pitch + x + (column)]

// 1.
kernel void equal_weights(global const float* in, global float* out, int width, int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  out[y * width + x] = (AT(0, 0) + AT(0, 1) + AT(0, 2) +  //
                        AT(1, 0) + AT(1, 1) + AT(1, 2) +  //
                        AT(2, 0) + AT(2, 1) + AT(2, 2)) *
                       (1 / 9.0f);
}

// 2. A Gaussian with a sigma of 1.
kernel void float_literals(global const float* in, global float* out, int width, int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  out[y * width + x] = 0.07511361f * AT(0, 0) + 0.12384140f * AT(0, 1) + 0.07511361f * AT(0, 2) +
                       0.12384140f * AT(1, 0) + 0.20417996f * AT(1, 1) + 0.12384140f * AT(1, 2) +
                       0.07511361f * AT(2, 0) + 0.12384140f * AT(2, 1) + 0.07511361f * AT(2, 2);
}

// 3. Without the f, every input is converted, and the whole sum is computed in double precision.
kernel void double_literals(global const float* in, global float* out, int width, int height, int pitch) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  out[y * width + x] = 0.07511361 * AT(0, 0) + 0.12384140 * AT(0, 1) + 0.07511361 * AT(0, 2) +
                       0.12384140 * AT(1, 0) + 0.20417996 * AT(1, 1) + 0.12384140 * AT(1, 2) +
                       0.07511361 * AT(2, 0) + 0.12384140 * AT(2, 1) + 0.07511361 * AT(2, 2);
}
