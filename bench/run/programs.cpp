#include "run/programs.hpp"

#include <algorithm>
#include <sstream>

#include "run/compiler_log.hpp"
#include "run/driver_cache.hpp"
#include "run/line_directives.hpp"
#include "run/nvidia.hpp"
#include "support/error.hpp"
#include "support/spelling.hpp"

namespace clwhy {
namespace fs = std::filesystem;
namespace {

// Drivers split their options at spaces, quoted or not, so -I cannot name a user's folder. It can name ".".
class WorkingFolder {
 public:
  explicit WorkingFolder(const fs::path& folder) { fs::current_path(folder); }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;
  ~WorkingFolder() {
    std::error_code removed_meanwhile;
    fs::current_path(before_, removed_meanwhile);
  }

 private:
  fs::path before_ = fs::current_path();
};

// As a user would write them.
std::string visible_options(const Launch& launch) {
  // Drivers differ in which of two they take.
  std::string options = launch.has_option("-cl-std=") ? "" : " -cl-std=CL1.2";
  for (const Define& define : launch.defines) options += fmt::format(" -D{}={}", define.name, define.text);
  if (!launch.added_options.empty()) options += " " + launch.added_options;
  if (launch.user && !launch.user->options.empty()) options += " " + launch.user->options;
  return options.substr(1);
}

std::string program_key(const Launch& launch) {
  return fmt::format("{}/{} {} {}", launch.user ? launch.user->folder : "", launch.file,
                     visible_options(launch), launch.rewritten);
}

std::string launch_key(const Launch& launch) {
  std::string key = fmt::format("{} {} {} {}", program_key(launch), launch.kernel,
                                fmt::join(launch.launched_global(), "x"), fmt::join(launch.local, "x"));
  for (const Argument& argument : launch.args) {
    if (const auto* local = std::get_if<LocalBytes>(&argument)) key += fmt::format(" {}", local->bytes);
  }
  return key;
}

}  // namespace

std::vector<std::string> kernel_names(const cl::Program& program) {
  std::vector<std::string> names;
  if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() == 0) return names;
  std::istringstream list(program.getInfo<CL_PROGRAM_KERNEL_NAMES>());
  for (std::string name; std::getline(list, name, ';');) {
    if (!name.starts_with("clwhy_")) names.push_back(name);
  }
  return names;
}

BuiltProgram build_program(const Device& device, const std::string& source, const std::string& options) {
  const cl::Program program(device.context, source);
  program.build({device.handle}, (options + device.traits.options).c_str());
  return {program, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.handle)};
}

Programs::Programs(const Device& device, fs::path kernel_dir)
    : device_(device), files_(std::move(kernel_dir)) {}

const BuiltProgram& Programs::program(const Launch& launch, const std::string& appendix) {
  const std::string key = program_key(launch) + appendix;
  if (known_.contains(key)) return *known_.at(key);

  const bool is_nvidia = device_.info.is_nvidia;
  std::string head = device_.traits.preamble;
  if (is_nvidia && launch.user) head += added_parameters(files_.with_headers(launch));
  head += fmt::format("#line 1 \"{}\"\n", launch.file);
  const std::string own = files_.source_of(launch);
  const std::string source =
      fmt::format("{}{}\n{}", head,
                  launch.user && device_.info.is_simulator ? without_line_directives(own) : own, appendix);
  // The user has seen the source's own warnings, and some drivers print those of each rewrite.
  const bool is_quiet = (!launch.rewritten.empty() || (launch.user && !launch.added_options.empty())) &&
                        !launch.has_option("-Werror");
  std::string options =
      (launch.user ? "-cl-kernel-arg-info -I . " : "") + visible_options(launch) + (is_quiet ? " -w" : "");
  std::optional<HeadersWithoutLines> headers;
  if (device_.info.is_simulator && launch.rewritten.empty()) options += headers.emplace(launch).options();
  std::optional<WorkingFolder> beside_the_source;
  if (launch.user) beside_the_source.emplace(launch.user->folder);
  try {
    const auto build = is_nvidia && launch.rewritten.empty() ? build_with_register_counts : build_program;
    auto built = device_.programs.find(key + source);
    if (built == device_.programs.end())
      built = device_.programs.emplace(key + source, build(device_, source, options)).first;
    return *(known_[key] = &built->second);
  } catch (const cl::BuildError& error) {
    const std::string raw = error.getBuildLog().empty() ? "" : error.getBuildLog()[0].second;
    const std::string log =
        at_own_lines(raw, device_.traits.source_in_logs, launch.file, std::ranges::count(head, '\n'));
    if (const auto lack = lack_behind(log, options, device_)) throw Unsupported(*lack);
    const std::optional<std::string> trouble = driver_cache_trouble();
    throw Failure(fmt::format("{} does not build with {}:{}\n{}", launch.file, visible_options(launch),
                              trouble ? " " + *trouble : "", log.empty() ? describe(error) : log));
  }
}

cl::Program Programs::with_appendix(const Launch& launch, const std::string& appendix) {
  return program(launch, appendix).program;
}

void Programs::note_launched(const Launch& launch) { launched_.insert(launch_key(launch)); }

bool Programs::has_launched(const Launch& launch) const { return launched_.contains(launch_key(launch)); }

BuiltKernel Programs::kernel(const Launch& launch) {
  const BuiltProgram& built = program(launch);
  try {
    return {cl::Kernel(built.program, launch.kernel.c_str()), registers_in_log(built.log, launch.kernel)};
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_KERNEL_NAME) throw;
    const std::vector<std::string> names = kernel_names(built.program);
    if (std::ranges::count(names, launch.kernel) > 0)
      throw Unsupported("the device compiles the kernel but cannot run it");
    if (!launch.user) throw Failure(fmt::format("{} has no kernel named {}", launch.file, launch.kernel));
    throw Failure(fmt::format("{}: in {}, {}", launch.user->kernel_place, launch.file,
                              unknown("kernel", launch.kernel, names)));
  }
}

}  // namespace clwhy
