// OpenCL's image objects and samplers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clwhy {

// Each value has a word, for experiment files, and a number in OpenCL's API.
struct Named {
  std::string word;
  std::uint32_t code = 0;
};

struct ChannelOrder : Named {
  std::size_t channels = 0;
};

const std::vector<ChannelOrder>& channel_orders();
const std::vector<Named>& sampler_filters();
const std::vector<Named>& sampler_addressing_modes();

// A buffer that has one is an image. It holds its pixels row by row, and their channels side by side.
struct ImageFormat {
  std::vector<std::size_t> sides;  // 1 to 3
  std::string channels = "r";
  bool normalized = false;  // kernels see its integers as floats from 0, or -1, to 1

  [[nodiscard]] const ChannelOrder& order() const;
};

struct ChannelType {
  std::string element;  // "uchar"
  bool normalized = false;
  std::uint32_t code = 0;
};

const std::vector<ChannelType>& channel_types();

// Nothing if no image has channels of that type.
const ChannelType* find_channel_type(const std::string& element, bool normalized);

struct ImageSampler {
  std::string filter = "nearest";
  std::string addressing = "clamp_to_edge";
  bool normalized = false;  // coordinates run from 0 to 1

  bool operator==(const ImageSampler&) const = default;
};

}  // namespace clwhy
