#include "describe/image_format.hpp"

#include <CL/cl.h>

#include <algorithm>

#include "support/error.hpp"

namespace clwhy {

const std::vector<ChannelOrder>& channel_orders() {
  static const std::vector<ChannelOrder> all{{{"r", CL_R}, 1},
                                             {{"rg", CL_RG}, 2},
                                             {{"rgba", CL_RGBA}, 4},
                                             {{"bgra", CL_BGRA}, 4},
                                             {{"argb", CL_ARGB}, 4},
                                             {{"a", CL_A}, 1},
                                             {{"ra", CL_RA}, 2},
                                             {{"intensity", CL_INTENSITY}, 1},
                                             {{"luminance", CL_LUMINANCE}, 1}};
  return all;
}

const std::vector<ChannelType>& channel_types() {
  static const std::vector<ChannelType> all{
      {"float", false, CL_FLOAT},         {"half", false, CL_HALF_FLOAT},
      {"uchar", true, CL_UNORM_INT8},     {"ushort", true, CL_UNORM_INT16},
      {"char", true, CL_SNORM_INT8},      {"short", true, CL_SNORM_INT16},
      {"uchar", false, CL_UNSIGNED_INT8}, {"ushort", false, CL_UNSIGNED_INT16},
      {"uint", false, CL_UNSIGNED_INT32}, {"char", false, CL_SIGNED_INT8},
      {"short", false, CL_SIGNED_INT16},  {"int", false, CL_SIGNED_INT32}};
  return all;
}

const ChannelType* find_channel_type(const std::string& element, bool normalized) {
  const auto found = std::ranges::find_if(channel_types(), [&](const ChannelType& type) {
    return type.element == element && type.normalized == normalized;
  });
  return found == channel_types().end() ? nullptr : &*found;
}

const std::vector<Named>& sampler_filters() {
  static const std::vector<Named> all{{"nearest", CL_FILTER_NEAREST}, {"linear", CL_FILTER_LINEAR}};
  return all;
}

const std::vector<Named>& sampler_addressing_modes() {
  static const std::vector<Named> all{{"none", CL_ADDRESS_NONE},
                                      {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
                                      {"clamp", CL_ADDRESS_CLAMP},
                                      {"repeat", CL_ADDRESS_REPEAT},
                                      {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT}};
  return all;
}

const ChannelOrder& ImageFormat::order() const {
  const auto found = std::ranges::find(channel_orders(), channels, &ChannelOrder::word);
  if (found == channel_orders().end()) throw Failure("no image has the channels " + channels);
  return *found;
}

}  // namespace clwhy
