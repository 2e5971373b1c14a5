#include "capture/layer/builds.hpp"

#include <unistd.h>

#include <unordered_set>

#include "capture/layer/programs.hpp"
#include "capture/layer/spans.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

constexpr std::uint64_t kMostLogs = 16;
constexpr std::size_t kMostBuildsKnown = 1 << 14;

struct KnownBuilds {
  std::mutex mutex;
  std::unordered_set<std::uint64_t> keys;
};

bool is_repeated_build(std::uint64_t key) {
  auto& known = lasting<KnownBuilds>();
  const std::lock_guard lock(known.mutex);
  return known.keys.size() < kMostBuildsKnown ? !known.keys.insert(key).second : known.keys.contains(key);
}

void keep_logs(cl_program program, cl_int status) {
  if (++board().failed_builds > kMostLogs) return;
  std::string log;
  for (cl_device_id device : program != nullptr ? devices_of(program) : std::vector<cl_device_id>{}) {
    if (log.empty()) log = build_log(program, device);
  }
  if (log.find_first_not_of(" \n") == std::string::npos)
    log = "OpenCL error " + std::to_string(status) + ", with no log";
  write_file(spool() / "failures" / digest(log), log);
}

}  // namespace

TimedBuild::TimedBuild(cl_program program, const char* options) noexcept {
  quietly([&] {
    const OwnWork own;
    if (program == nullptr || !is_capturing()) return;
    std::string source = text_info(next().clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    if (source.empty()) source = binary_digest_of(program);
    if (source.empty()) return;
    source_ = getpid();
    mix(source_, source);
    mix(source_, devices_of(program));
    source_and_options_ = source_;
    mix(source_and_options_, std::string_view(options != nullptr ? options : ""));
    mix(source_and_options_, record_of(program));  // it has the headers
  });
  began_ = run_time();
}

void TimedBuild::count_source(std::uint64_t nanoseconds, cl_program program) const {
  SourceTally* tally = source_ != 0 ? board().sources.at(source_ | 1) : nullptr;
  if (tally == nullptr) return;
  const bool is_repeat = is_repeated_build(source_and_options_);
  if (++tally->builds == 1) {
    const std::string names = text_info(next().clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    tally->kernel.set(names.substr(0, names.find(';')));
    return;
  }
  tally->repeats += is_repeat;
  (is_repeat ? tally->repeat_nanoseconds : tally->variant_nanoseconds) += nanoseconds;
}

cl_int TimedBuild::ended(cl_int status, cl_program program) const noexcept {
  const std::uint64_t nanoseconds = run_time() - began_;
  const OwnWork own;
  ++board().builds.calls;
  board().builds.add_time(nanoseconds);
  const bool has_failed = status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
                          status == CL_LINK_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS ||
                          status == CL_INVALID_COMPILER_OPTIONS || status == CL_INVALID_LINKER_OPTIONS;
  quietly([&] {
    if (has_failed) keep_logs(program, status);
    if (status == CL_SUCCESS) count_source(nanoseconds, program);
  });
  return status;
}

}  // namespace clwhy::capture
