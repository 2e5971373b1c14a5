#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace clwhy {

// A driver that cannot write its cache offers no device, fails builds or crashes, and does not say why.
// This is a sentence that does, or nothing if the cache can be written.
std::optional<std::string> driver_cache_trouble();

// Keeps what a driver was slow to tell. No run depends on it, so a failure only says, once, what every run
// then `does_again`.
void keep_in_cache(const std::filesystem::path& path, const std::string& text, const char* does_again);

}  // namespace clwhy
