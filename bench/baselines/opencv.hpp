// An image in OpenCV's terms, for its host code and its OpenCL kernels alike.
#pragma once

#include <opencv2/core.hpp>

#include "describe/launch.hpp"
#include "parts/image.hpp"

namespace clwhy {

inline cv::Size to_opencv(Size size) { return {as_int(size.width), as_int(size.height)}; }
inline int type_of(const Image& image) { return image.pixel_bytes == 1 ? CV_8U : CV_32F; }

// The input carries its halo, so any anchor gives the same result, and OpenCV's fast paths want the middle.
inline cv::Point anchor_of(const Image& image) { return to_opencv(image.mask()) / 2; }

// The whole input: the pixels, their halo and the padding of each row.
inline Size padded(const Image& image) { return {image.pitch(), image.with_halo().height}; }

// With more taps per pixel, a filter of equal weights is slower than blur, and can take seconds.
constexpr std::size_t kMostTapsForBox = 49;

// Weights that average a box.
inline cv::Mat equal_weights(Size box) {
  return {to_opencv(box), CV_32F, cv::Scalar(1 / static_cast<double>(box.count()))};
}

}  // namespace clwhy
