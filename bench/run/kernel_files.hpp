// Finds the source of a launch: embedded, below --kernel_dir, or the user's own.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string_view>

#include "describe/launch.hpp"

namespace clwhy {

// The files of kernels/ by relative path. The build generates the definition.
const std::map<std::string, std::string_view>& embedded_kernels();

constexpr std::size_t kLargestSourceKiB = 4096;

class KernelFiles {
 public:
  // Files found below `kernel_dir`, if there is one, take the place of the embedded ones.
  explicit KernelFiles(std::filesystem::path kernel_dir) : kernel_dir_(std::move(kernel_dir)) {}

  [[nodiscard]] std::string own_file(const std::string& file) const;

  // What the compiler is given. It opens a user's headers itself.
  [[nodiscard]] std::string source_of(const Launch& launch) const;

  // The source, then the text of every header that it may include.
  [[nodiscard]] std::string with_headers(const Launch& launch) const;

  // Of a file that the launch's compiler named. None if there is no such file, since a #line can name
  // anything.
  [[nodiscard]] std::vector<std::string> lines_of(const std::string& file, const Launch& launch) const;

  // Whether the launch runs code that the suite's tests have not seen.
  [[nodiscard]] bool is_foreign(const Launch& launch) const;

 private:
  [[nodiscard]] bool overrides(const std::string& file) const;  // --kernel_dir has a file of this name

  std::filesystem::path kernel_dir_;
};

// Every existing file that the options, or an #include or a #define in a user's source, name, and those that
// these name in turn. Conditions are not evaluated, so it errs towards more.
std::set<std::filesystem::path> headers_of(const Launch& launch);

}  // namespace clwhy
