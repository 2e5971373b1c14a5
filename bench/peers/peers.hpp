// Other people's implementations of the workloads. Each reads the buffer "in" and writes "out"; a
// convolution also reads "weights".
#pragma once

#include "common/image.hpp"
#include "harness/case.hpp"

namespace clwhy {

Peer clblast_transpose(Size size);
Peer cublas_transpose(Size size);
Peer opencv_transpose(Size size);

Peer npp_convolution(const Image& image);
Peer opencv_convolution(const Image& image);

Peer npp_box_blur(const Image& image);
Peer opencv_box_blur(const Image& image);

}  // namespace clwhy
