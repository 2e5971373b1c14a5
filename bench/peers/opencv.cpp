#include "peers/peers.hpp"

#ifdef CLWHY_WITH_OPENCV
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace clwhy {
namespace {

cv::Mat matrix(const Arrays& arrays, const char* name, Size size, int type,
               std::size_t row_bytes = cv::Mat::AUTO_STEP) {
  return {as_int(size.height), as_int(size.width), type, arrays.bytes.at(name).data(), row_bytes};
}

int type_of(const Image& image) { return image.pixel_bytes == 1 ? CV_8U : CV_32F; }

// OpenCV reads the halo from around a region of a larger matrix.
cv::Mat interior(const Arrays& arrays, const Image& image) {
  const cv::Mat whole =
      matrix(arrays, "in", image.with_halo(), type_of(image), image.pitch() * image.pixel_bytes);
  return whole(
      {as_int(image.halo.left), as_int(image.halo.up), as_int(image.size.width), as_int(image.size.height)});
}

cv::Point anchor(const Image& image) { return {as_int(image.halo.left), as_int(image.halo.up)}; }

}  // namespace

Peer opencv_transpose(Size size) {
  return on_host([size](const Arrays& arrays) {
    cv::transpose(matrix(arrays, "in", size, CV_32F),
                  matrix(arrays, "out", {size.height, size.width}, CV_32F));
  });
}

Peer opencv_convolution(const Image& image) {
  return on_host([image](const Arrays& arrays) {
    cv::filter2D(interior(arrays, image), matrix(arrays, "out", image.size, CV_32F), -1,
                 matrix(arrays, "weights", image.mask(), CV_32F), anchor(image));
  });
}

Peer opencv_box_blur(const Image& image) {
  return on_host([image](const Arrays& arrays) {
    cv::blur(interior(arrays, image), matrix(arrays, "out", image.size, type_of(image)),
             {as_int(image.mask().width), as_int(image.mask().height)}, anchor(image));
  });
}

}  // namespace clwhy
#else
clwhy::Peer clwhy::opencv_transpose(Size /*size*/) { return built_without("OpenCV"); }
clwhy::Peer clwhy::opencv_convolution(const Image& /*image*/) { return built_without("OpenCV"); }
clwhy::Peer clwhy::opencv_box_blur(const Image& /*image*/) { return built_without("OpenCV"); }
#endif
