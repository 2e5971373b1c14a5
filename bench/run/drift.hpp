#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>

namespace clwhy {

// How the control's outputs on this device differ from those that were captured on another.
struct Drift {
  std::size_t differing = 0;  // elements, by more than their tolerance
  std::size_t compared = 0;
  double largest = 0;  // infinite between a number and a NaN
};

// For a worker's messages.
void to_json(nlohmann::json& to, const Drift& drift);
void from_json(const nlohmann::json& from, Drift& drift);

}  // namespace clwhy
