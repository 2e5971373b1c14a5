// The winners of --tune, by device, driver and case.
#pragma once

#include <filesystem>

#include "harness/case.hpp"
#include "harness/settings.hpp"

namespace clwhy {

class TuningFile {
 public:
  // A missing file, or an empty path, holds nothing. A damaged file is refused.
  TuningFile(std::filesystem::path path, const DeviceInfo& device);

  // Nothing if the saved winner is not among the values that the case declares today.
  [[nodiscard]] std::optional<Choice> find(const Case& variant) const;

  // Keeps whatever else the file holds by now, other devices included.
  void save(const std::string& case_name, const Choice& winner);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool has_winners() const { return !winners_.empty(); }

 private:
  std::filesystem::path path_;
  std::string device_;
  std::string driver_;
  std::map<std::string, Choice> winners_;
};

}  // namespace clwhy
