#include "harness/programs.hpp"

#include <random>

#include "harness/error.hpp"
#include "harness/files.hpp"

namespace clwhy {
namespace fs = std::filesystem;

Programs::Programs(const Device& device, fs::path kernel_dir)
    : device_(device), kernel_dir_(std::move(kernel_dir)) {}

BuiltKernel Programs::kernel(const Launch& launch) {
  std::string options = "-cl-std=CL1.2";
  for (const Define& define : launch.defines) options += fmt::format(" -D{}={}", define.name, define.text);
  const std::string key = launch.file + " " + options;
  if (!built_.contains(key)) {
    const std::string source = fmt::format("#line 1 \"{}\"\n{}", launch.file, source_of(launch.file));
    try {
      built_[key] =
          device_.info.is_nvidia ? build_with_register_counts(source, options) : build(source, options);
    } catch (const cl::BuildError& error) {
      const std::string log = error.getBuildLog().empty() ? describe(error) : error.getBuildLog()[0].second;
      if (log.find("too much shared data") != std::string::npos) {
        throw Unsupported("it needs more local memory than the device has");
      }
      throw Failure(fmt::format("{} does not build with {}:\n{}", launch.file, options, log));
    }
  }
  const Built& built = built_.at(key);
  try {
    return {cl::Kernel(built.program, launch.kernel.c_str()), registers_in_log(built.log, launch.kernel)};
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_KERNEL_NAME) throw;
    throw Failure(fmt::format("{} has no kernel named {}", launch.file, launch.kernel));
  }
}

std::string Programs::source_of(const std::string& file) const {
  if (!kernel_dir_.empty() && fs::exists(kernel_dir_ / file)) return read_file(kernel_dir_ / file);
  const auto embedded = embedded_kernels().find(file);
  if (embedded == embedded_kernels().end()) throw Failure("there is no kernel file " + file);
  return std::string(embedded->second);
}

Programs::Built Programs::build(const std::string& source, const std::string& options) const {
  const cl::Program program(device_.context, source);
  program.build({device_.handle}, options.c_str());
  return {program, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_.handle)};
}

// NVIDIA's driver reports registers only when it really compiles, so its log is kept for the runs that
// its cache serves.
Programs::Built Programs::build_with_register_counts(const std::string& source,
                                                     const std::string& options) const {
  const std::string verbose = options + " -cl-nv-verbose";
  const std::size_t hash =
      std::hash<std::string>{}(device_.info.name + device_.info.driver + verbose + source);
  const fs::path kept = user_folder("XDG_CACHE_HOME", ".cache") / fmt::format("{:016x}.log", hash);
  Built built = build(source, verbose);
  if (fs::exists(kept)) return {built.program, read_file(kept)};
  if (built.log.find(" registers") == std::string::npos) {
    const std::string unseen = fmt::format("\nkernel void unseen_{}(void) {{}}\n", std::random_device{}());
    built.log = build(source + unseen, verbose).log;
  }
  std::error_code read_only_home;
  fs::create_directories(kept.parent_path(), read_only_home);
  if (!read_only_home) replace_file(kept, built.log);
  return built;
}

std::optional<std::size_t> registers_in_log(const std::string& log, const std::string& kernel) {
  const std::string_view marker = "Used ";
  const std::size_t used = log.find(marker, log.find("entry function '" + kernel + "'"));
  if (used == std::string::npos) return std::nullopt;
  return std::stoul(log.substr(used + marker.size()));
}

}  // namespace clwhy
