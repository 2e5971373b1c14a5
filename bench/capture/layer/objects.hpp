// Tells the handles of memory objects and samplers from other arguments of their size.
#pragma once

#include "capture/layer/layer.hpp"
#include "capture/spool.hpp"

namespace clwhy::capture {

// Null unless these bytes are the handle of one that exists.
cl_mem memory_in(const std::vector<std::uint8_t>& value);

// Of all that the program has now.
std::uint64_t bytes_of_memories();

std::optional<SamplerRecord> sampler_in(const std::vector<std::uint8_t>& value);

}  // namespace clwhy::capture
