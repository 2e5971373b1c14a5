// What Convolution and BoxBlur share.
#pragma once

#include "describe/suite.hpp"
#include "parts/image.hpp"
#include "parts/parameter.hpp"
#include "reference/filters.hpp"

namespace clwhy {

inline reference::Stencil stencil_of(const Image& image) {
  const auto index = [](std::size_t value) { return static_cast<std::ptrdiff_t>(value); };
  return {index(image.size.width), index(image.size.height), index(image.pitch()), index(image.mask().width),
          index(image.mask().height)};
}

// Starts a launch of a filter. Each takes its buffers, and then the output's size and the input's pitch.
inline Launch stencil_kernel(const Image& image, const std::string& file, std::string name,
                             std::vector<Argument> buffers) {
  Launch launch = kernel("workloads/" + file, std::move(name));
  launch.args = std::move(buffers);
  launch.args.insert(launch.args.end(),
                     {as_int(image.size.width), as_int(image.size.height), as_int(image.pitch())});
  return launch;
}

// The work-items that cover `size` with a block each.
inline Size blocks_of(Size size, Size block) {
  return {ceil_div(size.width, block.width), ceil_div(size.height, block.height)};
}

}  // namespace clwhy
