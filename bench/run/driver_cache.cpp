#include "run/driver_cache.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "describe/size.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace fs = std::filesystem;

std::optional<std::string> driver_cache_trouble() {
  constexpr std::size_t kBytesOfOneBuild =
      4 * kMiB;  // PoCL writes the preprocessed source, with all built-ins
  const char* const named = std::getenv("POCL_CACHE_DIR");
  fs::path folder = named != nullptr ? named : user_folder("XDG_CACHE_HOME", ".cache").parent_path();
  std::error_code error;
  if (fs::exists(folder / "pocl/kcache", error)) folder /= "pocl/kcache";
  fs::create_directories(folder, error);
  if (!error) {
    const fs::path trial = folder / fmt::format("clwhy.{}.tmp", getpid());
    if (!(std::ofstream(trial) << std::string(kBytesOfOneBuild, ' ') << std::flush))
      error.assign(errno, std::generic_category());
    std::error_code never_made;
    fs::remove(trial, never_made);
  }
  if (!error) return std::nullopt;
  return fmt::format(
      "The driver's cache cannot be written ({}): {}. Make room, or name a writable folder in {}",
      error.message(), folder.string(), named != nullptr ? "POCL_CACHE_DIR" : "XDG_CACHE_HOME");
}

void keep_in_cache(const fs::path& path, const std::string& text, const char* does_again) {
  static bool has_warned = false;
  try {
    fs::create_directories(path.parent_path());
    replace_file(path, text);
  } catch (const std::runtime_error& error) {
    if (!std::exchange(has_warned, true))
      fmt::print(stderr, "clwhy: cannot use the cache, so every run {} again: {}\n", does_again,
                 error.what());
  }
}

}  // namespace clwhy
