#pragma once

#include "describe/case.hpp"
#include "run/device.hpp"
#include "run/kernel_files.hpp"

namespace clwhy {

struct BuiltKernel {
  cl::Kernel kernel;
  std::optional<std::size_t> registers;
};

// But for those that clwhy adds.
std::vector<std::string> kernel_names(const cl::Program& program);

// Throws cl::BuildError.
BuiltProgram build_program(const Device& device, const std::string& source, const std::string& options);

// Builds each file once for each set of defines, and keeps it for the run.
class Programs {
 public:
  Programs(const Device& device, std::filesystem::path kernel_dir);

  // Both throw Unsupported if the device lacks what the source needs, and else a Failure with the log.
  BuiltKernel kernel(const Launch& launch);
  cl::Program with_appendix(const Launch& launch, const std::string& appendix);

  // Once a launch has run, an error from the same one is a fault and not a limit of the device.
  void note_launched(const Launch& launch);
  [[nodiscard]] bool has_launched(const Launch& launch) const;

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const KernelFiles& files() const { return files_; }

 private:
  const BuiltProgram& program(const Launch& launch, const std::string& appendix = "");

  const Device& device_;
  KernelFiles files_;
  std::map<std::string, const BuiltProgram*> known_;  // by file and options, to save reading the source again
  std::set<std::string> launched_;
};

}  // namespace clwhy
