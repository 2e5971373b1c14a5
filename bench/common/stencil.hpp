// What Convolution and BoxBlur share.
#pragma once

#include "common/image.hpp"
#include "common/parameter.hpp"
#include "harness/fixture.hpp"
#include "reference/filters.hpp"

namespace clwhy {

inline reference::Stencil stencil_of(const Image& image) {
  const auto index = [](std::size_t value) { return static_cast<std::ptrdiff_t>(value); };
  return {index(image.size.width), index(image.size.height), index(image.pitch()), index(image.mask().width),
          index(image.mask().height)};
}

// Every filter kernel takes its buffers, and then the output's size and the input's pitch.
inline Launch stencil_launch(const Image& image, const std::string& file, std::string kernel,
                             std::vector<Define> defines, std::vector<Argument> buffers, Size range,
                             Size group) {
  buffers.insert(buffers.end(), {as_int(image.size.width), as_int(image.size.height), as_int(image.pitch())});
  return {"workloads/" + file, std::move(kernel),           std::move(defines),
          std::move(buffers),  {range.width, range.height}, {group.width, group.height}};
}

// The work-items that cover `size` with a block each.
inline Size blocks_of(Size size, Size block) {
  return {ceil_div(size.width, block.width), ceil_div(size.height, block.height)};
}

}  // namespace clwhy
