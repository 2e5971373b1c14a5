// The winners of --tune, by device, driver and case, and within a case by what they were found for.
#pragma once

#include <filesystem>

#include "describe/case.hpp"
#include "describe/setup.hpp"
#include "run/kernel_files.hpp"

namespace clwhy {

struct Winner {
  std::string problem;  // a digest of its sizes and parameters
  std::string source;   // of the kernels, their headers and their options
  Choice values;        // format 1 kept only these, and such a winner serves any problem and source
};

class TuningFile {
 public:
  // A missing file, or an empty path, holds nothing. A damaged file is refused.
  TuningFile(std::filesystem::path path, const DeviceInfo& device, KernelFiles files);

  // Nothing if the saved winner is not among the values that the case declares today.
  [[nodiscard]] std::optional<Choice> find(const Case& variant) const;

  // Keeps whatever else the file holds by now, from other devices and other runs.
  void save(const Case& variant, const Choice& values);

  [[nodiscard]] bool has_winners() const { return !winners_.empty(); }

 private:
  [[nodiscard]] Winner winner_for(const Case& variant, Choice values) const;

  std::filesystem::path path_;
  std::string device_;
  std::string driver_;
  KernelFiles files_;
  std::map<std::string, std::vector<Winner>> winners_;
};

}  // namespace clwhy
