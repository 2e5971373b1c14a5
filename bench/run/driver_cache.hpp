#pragma once

#include <optional>
#include <string>

namespace clwhy {

// A driver that cannot write its cache offers no device, fails builds or crashes, and does not say why.
// This is a sentence that does, or nothing if the cache can be written.
std::optional<std::string> driver_cache_trouble();

}  // namespace clwhy
