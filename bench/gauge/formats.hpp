// A device's description as text and as JSON. docs/describe.md has the keys.
#pragma once

#include "gauge/inference.hpp"
#include "output/fields.hpp"

namespace clwhy {

std::string description_text(const Curves& curves, const DeviceInfo& device);
Json description_json(const Curves& curves, const DeviceInfo& device);

// Those that description_json wrote.
Curves curves_in(const Json& description);

}  // namespace clwhy
