// OpenCV on the host. It runs these routines on one thread, so each core calls it for parts of the image.

#include <opencv2/imgproc.hpp>

#include "baselines/library.hpp"
#include "baselines/opencv.hpp"
#include "reference/parallel.hpp"
#include "run/execution.hpp"

namespace clwhy {
namespace {

// Does the job for one part of the image.
using PartRoutine = std::function<void(const Arrays&, cv::Rect)>;

Way in_parts(std::string name, Size size, Size part, const PartRoutine& routine) {
  const auto all_parts = [=](const Arrays& arrays) {
    const std::size_t across = ceil_div(size.width, part.width);
    const auto count = static_cast<std::ptrdiff_t>(across * ceil_div(size.height, part.height));
    reference::in_parallel(count, 1, [&](std::size_t index, std::size_t /*one*/) {
      const cv::Point corner(as_int(index % across * part.width), as_int(index / across * part.height));
      routine(arrays, cv::Rect(corner, to_opencv(part)) & cv::Rect({}, to_opencv(size)));
    });
  };
  return {std::move(name), [start = on_host(all_parts).start](Workspace& workspace) {
            cv::setNumThreads(0);  // a release that has threads of its own would add them to ours
            return start(workspace);
          }};
}

// One band of rows for each core.
Size band_of(Size size) { return {size.width, ceil_div(size.height, reference::core_count())}; }

cv::Mat matrix(const Arrays& arrays, const char* name, Size size, int type = CV_32F) {
  return {to_opencv(size), type, arrays.bytes.at(name).data()};
}

using Filter = std::function<void(const Arrays&, const cv::Mat& in, const cv::Mat& out)>;

// A filter is given a region of the input, and reads the halo from around it. Tiles were slower than bands.
Way in_bands(const std::string& name, const Image& image, const Filter& filter) {
  const auto routine = [=](const Arrays& arrays, cv::Rect band) {
    filter(arrays, matrix(arrays, "in", padded(image), type_of(image))(band + anchor_of(image)),
           matrix(arrays, "out", image.size, type_of(image))(band));
  };
  return in_parts(name + " in bands", image.size, band_of(image.size), routine);
}

// filter2D declines its DFT for a region of a larger matrix. matchTemplate calls the same code, and writes
// only the interior, so nothing has to be cut out afterwards.
Way by_dft(const Image& image) {
  const auto routine = [image](const Arrays& arrays, cv::Rect band) {
    const cv::Rect with_halo = band + (to_opencv(image.mask()) - cv::Size(1, 1));
    cv::matchTemplate(matrix(arrays, "in", padded(image))(with_halo), matrix(arrays, "weights", image.mask()),
                      matrix(arrays, "out", image.size)(band), cv::TM_CCORR);
  };
  return in_parts("DFT (matchTemplate) in bands", image.size, band_of(image.size), routine);
}

Peer opencv_transpose(Size size) {
  const auto transpose = [size](const Arrays& arrays, cv::Rect part) {
    const cv::Rect mirrored(part.y, part.x, part.height, part.width);
    cv::transpose(matrix(arrays, "in", size)(part),
                  matrix(arrays, "out", {size.height, size.width})(mirrored));
  };
  std::vector<Way> ways;
  for (const Size tile : {Size{256, 256}, Size{64, 64}})
    ways.push_back(in_parts("transpose in tiles of " + tile.text(), size, tile, transpose));
  ways.push_back(in_parts("transpose in bands", size, band_of(size), transpose));
  return fastest_of(ways, /*on_host=*/true);
}

Peer opencv_convolution(const Image& image) {
  // From here on filter2D itself prefers the DFT. Below, the DFT takes seconds and is several times slower.
  constexpr std::size_t kFewestTapsForDft = 130;
  std::vector ways{
      in_bands("filter2D", image, [image](const Arrays& arrays, const cv::Mat& in, const cv::Mat& out) {
        cv::filter2D(in, out, -1, matrix(arrays, "weights", image.mask()), anchor_of(image));
      })};
  if (image.mask().count() >= kFewestTapsForDft) ways.push_back(by_dft(image));
  return fastest_of(ways, /*on_host=*/true);
}

// blur is boxFilter with its defaults. It keeps running sums, so its time does not grow with the box, but
// those of floats are doubles, and the plain filters beat it on small boxes.
Peer opencv_box_blur(const Image& image) {
  const Size box = image.mask();
  std::vector ways{in_bands("blur", image, [=](const Arrays&, const cv::Mat& in, const cv::Mat& out) {
    cv::blur(in, out, to_opencv(box), anchor_of(image));
  })};
  if (box.width + box.height <= kMostTapsForBox) {
    const cv::Mat across = equal_weights({box.width, 1});
    const cv::Mat down = equal_weights({1, box.height});
    ways.push_back(in_bands("sepFilter2D", image, [=](const Arrays&, const cv::Mat& in, const cv::Mat& out) {
      cv::sepFilter2D(in, out, -1, across, down, anchor_of(image));
    }));
  }
  if (box.count() <= kMostTapsForBox) {
    const cv::Mat weights = equal_weights(box);
    ways.push_back(in_bands("filter2D", image, [=](const Arrays&, const cv::Mat& in, const cv::Mat& out) {
      cv::filter2D(in, out, -1, weights, anchor_of(image));
    }));
  }
  return fastest_of(ways, /*on_host=*/true);
}

}  // namespace

const Library clwhy_library{
    .transpose = opencv_transpose, .convolution = opencv_convolution, .box_blur = opencv_box_blur};

}  // namespace clwhy
