// The library baselines: other people's implementations of the workloads. Each reads the buffer "in" and
// writes "out"; a convolution also reads "weights".
#pragma once

#include "describe/case.hpp"
#include "parts/image.hpp"

namespace clwhy {

Peer clblast_transpose(Size size);  // with the parameters that CLBlast ships for the device, not retuned
Peer cublas_transpose(Size size);

Peer npp_convolution(const Image& image);
Peer npp_box_blur(const Image& image);
// For 8-bit pixels only. NPP's fastest for most boxes, but each of its two passes truncates, so it can be two
// grey levels off.
Peer npp_truncating_box_blur(const Image& image);

// On all of the host's cores.
Peer opencv_transpose(Size size);
Peer opencv_convolution(const Image& image);
Peer opencv_box_blur(const Image& image);

// OpenCV's OpenCL kernels (UMat), on the same device and the same buffers as ours.
Peer opencv_opencl_transpose(Size size);
Peer opencv_opencl_convolution(const Image& image);
Peer opencv_opencl_box_blur(const Image& image);

}  // namespace clwhy
