// Gets the layer into a program's OpenCL loader, and the program a loader that takes layers.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace clwhy::capture {

using Environment = std::map<std::string, std::string>;

// Links to the layer and to a loader, under a path that a list can hold. CUDA's loader has no layers, and
// is often first on the path, so this folder goes ahead of it.
class Links {
 public:
  Links();
  Links(const Links&) = delete;
  Links& operator=(const Links&) = delete;
  ~Links();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] bool has_loader() const;
  void add_to(Environment& variables) const;

 private:
  std::filesystem::path folder_;
  bool replaces_loader_ = false;
};

}  // namespace clwhy::capture
