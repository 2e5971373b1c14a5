#pragma once

#include <filesystem>
#include <string_view>

#include "harness/case.hpp"
#include "harness/device.hpp"

namespace clwhy {

// The files of kernels/ by relative path. The build generates the definition.
const std::map<std::string, std::string_view>& embedded_kernels();

constexpr std::size_t kLargestSourceKiB = 4096;

struct BuiltKernel {
  cl::Kernel kernel;
  std::optional<std::size_t> registers;
};

// Builds each file once for each set of defines, and keeps it for the run.
class Programs {
 public:
  // Files found below `kernel_dir`, if there is one, take the place of the embedded ones.
  Programs(const Device& device, std::filesystem::path kernel_dir);

  BuiltKernel kernel(const Launch& launch);

  // What the name of a type, or of a typedef, stands for in the launch's program, if that is a scalar.
  std::optional<Element> scalar_type(const Launch& launch, const std::string& name);

  [[nodiscard]] std::string own_file(const std::string& file) const;
  [[nodiscard]] std::string source_of(const Launch& launch) const;

 private:
  struct Built {
    cl::Program program;
    std::string log;
  };

  const Built& program(const Launch& launch, const std::string& appendix = "");
  [[nodiscard]] Built build(const std::string& source, const std::string& options) const;
  [[nodiscard]] Built build_with_register_counts(const std::string& source, const std::string& options) const;

  const Device& device_;
  std::filesystem::path kernel_dir_;
  std::map<std::string, Built> built_;
};

// Reads the log of NVIDIA's -cl-nv-verbose.
std::optional<std::size_t> registers_in_log(const std::string& log, const std::string& kernel);

}  // namespace clwhy
