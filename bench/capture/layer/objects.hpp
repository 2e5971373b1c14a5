// Tells the handles of memory objects and samplers from other arguments of their size.
#pragma once

#include "capture/layer/layer.hpp"
#include "capture/spool.hpp"

namespace clwhy::capture {

// Null unless these bytes are the handle of one that exists.
cl_mem memory_in(const std::vector<std::uint8_t>& value);

std::optional<SamplerRecord> sampler_in(const std::vector<std::uint8_t>& value);

}  // namespace clwhy::capture
