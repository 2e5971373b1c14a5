#include "harness/programs.hpp"

#include <algorithm>
#include <random>
#include <regex>
#include <sstream>

#include "harness/error.hpp"
#include "harness/files.hpp"
#include "harness/spelling.hpp"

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

// Some compilers ignore #line in their logs: they use their own name for the file, and count that line too.
std::string at_own_lines(std::string log, const std::string& file, bool is_simulator) {
  const std::regex place(is_simulator ? R"(\binput\.cl:(\d+))"
                                      : R"(<(?:kernel|source|program source)>:(\d+))");
  std::string mended;
  for (std::smatch found; std::regex_search(log, found, place); log = found.suffix()) {
    mended += fmt::format("{}{}:{}", found.prefix().str(), file, std::stol(found[1]) - 1);
  }
  return mended + log;
}

std::vector<std::string> kernel_names(const cl::Program& program) {
  std::vector<std::string> names;
  if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() == 0) return names;
  std::istringstream list(program.getInfo<CL_PROGRAM_KERNEL_NAMES>());
  for (std::string name; std::getline(list, name, ';');) names.push_back(name);
  return names;
}

// PoCL 5 and 6 lack this overload for OpenCL C 1.2, and abort at the launch. Their other one is as empty.
std::string_view missing_built_ins(const DeviceInfo& device) {
  static const std::regex affected(R"(^[56]\.)");
  const bool is_pocl = device.is_cpu && device.platform == "Portable Computing Language";
  if (!is_pocl || !std::regex_search(device.driver, affected)) return "";
  return "__attribute__((overloadable)) void wait_group_events(int count, private event_t* events) {}\n";
}

}  // namespace

Programs::Programs(const Device& device, fs::path kernel_dir)
    : device_(device), kernel_dir_(std::move(kernel_dir)) {}

const Programs::Built& Programs::program(const Launch& launch, const std::string& appendix) {
  std::string defines = "-cl-std=CL1.2";
  for (const Define& define : launch.defines) defines += fmt::format(" -D{}={}", define.name, define.text);
  const UserCode user = launch.user.value_or(UserCode{});
  const std::string options = launch.user ? defines + " -cl-kernel-arg-info -I . " + user.options : defines;
  const std::string key = fmt::format("{}/{} {} {}", user.folder, launch.file, options, appendix);
  if (built_.contains(key)) return built_.at(key);

  const std::string source = fmt::format("{}#line 1 \"{}\"\n{}\n{}", missing_built_ins(device_.info),
                                         launch.file, source_of(launch), appendix);
  std::optional<WorkingFolder> beside_the_source;
  if (launch.user) beside_the_source.emplace(user.folder);
  try {
    return built_[key] =
               device_.info.is_nvidia ? build_with_register_counts(source, options) : build(source, options);
  } catch (const cl::BuildError& error) {
    std::string log = error.getBuildLog().empty() ? "" : error.getBuildLog()[0].second;
    if (log.find("too much shared data") != std::string::npos) {
      throw Unsupported("it needs more local memory than the device has");
    }
    log = at_own_lines(log, launch.file, device_.info.is_simulator);
    log.erase(log.find_last_not_of('\n') + 1);
    throw Failure(fmt::format("{} does not build with {}{}{}:\n{}", launch.file, defines,
                              user.options.empty() ? "" : " ", user.options,
                              log.empty() ? describe(error) : log));
  }
}

BuiltKernel Programs::kernel(const Launch& launch) {
  const Built& built = program(launch);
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

// Drivers give a typedef's own name as an argument's type, so only a kernel can say what it stands for.
std::optional<Element> Programs::scalar_type(const Launch& launch, const std::string& name) {
  if (const std::optional<Element> known = element_named(name)) return known;
  const std::string probe = fmt::format(
      "kernel void clwhy_probe(global int* clwhy_is) {{ clwhy_is[0] = sizeof({0}); "
      "clwhy_is[1] = ({0})0.5f > 0; clwhy_is[2] = ({0})-1 < 0; }}",
      name);
  cl::Kernel kernel;
  try {
    kernel = cl::Kernel(program(launch, probe).program, "clwhy_probe");
  } catch (const Failure&) {
    return std::nullopt;  // it does not build for a vector, a struct or an image
  }
  std::array<cl_int, 3> traits{};
  const cl::Buffer answer(device_.context, CL_MEM_WRITE_ONLY, sizeof(traits));
  kernel.setArg(0, answer);
  device_.queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1);
  device_.queue.enqueueReadBuffer(answer, CL_TRUE, 0, sizeof(traits), traits.data());
  for (const std::string& candidate : element_names()) {
    const Element type = *element_named(candidate);
    const std::array<cl_int, 3> own{static_cast<cl_int>(size_of(type)), !is_integer(type),
                                    converted(-1, type).has_value()};
    if (own == traits) return type;
  }
  return std::nullopt;
}

std::string Programs::source_of(const Launch& launch) const {
  if (launch.user) return read_text(fs::path(launch.user->folder) / launch.file, kLargestSourceKiB);
  // A compiler cannot open an embedded header, so its text takes the place of the line that includes it.
  static const std::regex include(R"re(#include "([^"]+)")re");
  std::istringstream lines(own_file(launch.file));
  std::string source;
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (std::smatch found; line.starts_with("#include") && std::regex_search(line, found, include)) {
      const std::string header = (fs::path(launch.file).parent_path() / found.str(1)).lexically_normal();
      line = fmt::format("#line 1 \"{}\"\n{}\n#line {} \"{}\"", header, own_file(header), number + 1,
                         launch.file);
    }
    source += line + "\n";
  }
  return source;
}

std::string Programs::own_file(const std::string& file) const {
  if (!kernel_dir_.empty() && fs::exists(kernel_dir_ / file))
    return read_text(kernel_dir_ / file, kLargestSourceKiB);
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
  const std::string unseen = fmt::format("\nkernel void unseen_{}(void) {{}}\n", std::random_device{}());
  // The cache must not serve a program whose headers may have been edited.
  if (source.find("#include") != std::string::npos) return build(source + unseen, verbose);
  const std::size_t hash =
      std::hash<std::string>{}(device_.info.name + device_.info.driver + verbose + source);
  const fs::path kept = user_folder("XDG_CACHE_HOME", ".cache") / fmt::format("{:016x}.log", hash);
  Built built = build(source, verbose);
  if (fs::exists(kept)) return {built.program, read_file(kept)};
  if (built.log.find(" registers") == std::string::npos) built.log = build(source + unseen, verbose).log;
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
