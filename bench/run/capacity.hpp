#pragma once

#include "describe/case.hpp"
#include "describe/setup.hpp"

namespace clwhy {

// Why these cases cannot be in memory together, or nothing if they can. Allocates nothing.
std::optional<std::string> lack_of_memory(const std::vector<const Case*>& cases, const DeviceInfo& device);

}  // namespace clwhy
