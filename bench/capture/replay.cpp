#include "capture/replay.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "capture/language.hpp"
#include "capture/program_variables.hpp"
#include "capture/translation.hpp"
#include "experiment/cases.hpp"
#include "measure/statistics.hpp"
#include "run/session.hpp"
#include "run/worker.hpp"
#include "support/exit_code.hpp"
#include "support/files.hpp"
#include "support/spelling.hpp"
#include "support/stopwatch.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostRuns = 5;
constexpr double kSecondsToTime = 0.3;

// A launch that may be waiting for the host gets this long, and so many times what it took in the program.
constexpr double kSecondsToCompile = 10;
constexpr double kMuchSlower = 10;

// The program's builds have shown their warnings, and its kernels have printed, once already.
class SilentStderr {
 public:
  SilentStderr() {
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
  }
  SilentStderr(const SilentStderr&) = delete;
  SilentStderr& operator=(const SilentStderr&) = delete;
  ~SilentStderr() {
    dup2(before_, STDERR_FILENO);
    close(before_);
  }

 private:
  int before_ = dup(STDERR_FILENO);
};

double verified_seconds(const Case& variant, const std::string& wanted_device) {
  const watchdog::Deadline deadline(watchdog::Scope::whole_case);
  const Device device(find_device(wanted_device, false));
  Session session(device, {});
  const std::vector<Ready> ready = session.start({&variant});
  std::vector<double> times;
  for (const Stopwatch spent;
       times.empty() || (times.size() < kMostRuns && spent.seconds() < kSecondsToTime);) {
    ready.front().execution->restore();
    times.push_back(ready.front().execution->run(1));
  }
  return median(times);
}

bool host_may_steer(const MemoryRecord& memory) { return memory.is_shared_with_host && memory.has_changed; }

// Such a kernel may have been waiting for the host, and would then never end in a replay.
void refuse_if_host_wrote(const Saved& saved) {
  const LaunchRecord& record = saved.record;
  if (record.arguments.size() != saved.signature.parameters.size()) return;  // translate() says so
  std::vector<bool> is_stored_to(record.memories.size());
  for (std::size_t index = 0; index < record.arguments.size(); ++index) {
    const std::optional<std::size_t>& memory = record.arguments[index].memory;
    if (memory && saved.signature.parameters[index].stores) is_stored_to[*memory] = true;
  }
  for (std::size_t memory = 0; memory < record.memories.size(); ++memory) {
    if (host_may_steer(record.memories[memory]) && !is_stored_to[memory])
      throw Unsupported("the host changed its memory while it ran, which a replay cannot repeat");
  }
}

void try_out(Replay& replay, const LaunchRecord& record, const CaptureRequest& request) {
  const bool may_wait_for_host = std::ranges::any_of(record.memories, host_may_steer);
  watchdog::Limits limits = request.limits;
  if (may_wait_for_host) {
    limits.launch_seconds =
        std::min(limits.launch_seconds,
                 kSecondsToCompile + kMuchSlower * 1e-9 * static_cast<double>(record.nanoseconds));
  }
  try {
    replay.seconds = replay_seconds(read_experiment(replay.experiment), request.device, limits);
    replay.is_verified = true;
    replay.reason.clear();
  } catch (const Died& death) {
    if (may_wait_for_host && death.status == kExitTimedOut)
      throw Unsupported(
          "its replay does not end. It shares memory with the host, and may be waiting for a write to it");
    replay.reason = death.what();
  } catch (const std::runtime_error& error) {
    replay.reason = error.what();
  }
}

Launch write_sources(const std::string& kernel, const ProgramRecord& program, const fs::path& folder) {
  Launch launch{kernel + ".cl", kernel};
  while (program.headers.contains(launch.file)) launch.file.insert(0, "main_");
  launch.user = {.folder = fs::absolute(folder), .options = program.options};
  replace_file(folder / launch.file, program.source);
  for (const auto& [name, text] : program.headers) replace_file(folder / name, text);
  return launch;
}

void place_data(const std::vector<DataMove>& moves, const fs::path& folder) {
  for (const DataMove& move : moves) {
    if (exists(folder / move.name)) continue;
    fs::rename(move.from, folder / move.name);
    fs::resize_file(folder / move.name, move.bytes);
  }
}

// Once the replay has been tried.
void note_facts(const Saved& saved, Replay& replay) {
  replay.is_elementwise = saved.signature.is_elementwise;
  replay.origin = {saved.record.program,
                   trimmed_name(saved.record.device),
                   source_digest(saved.source),
                   {},
                   read_file(replay.experiment)};
  for (const Inspected& parameter : saved.signature.parameters) {
    replay.origin.parameters.push_back(parameter.declared.name);
    replay.works_in_place |= parameter.declared.is_pointer() && parameter.loads && parameter.stores;
  }
  const std::optional<std::string> variable = program_variable_in(KernelFiles({}).with_headers(saved.source));
  if (!variable || replay.is_verified) return;
  replay.has_program_variable = true;
  replay.reason = fmt::format(
      "its source has the program-scope variable {}, which keeps its value from one launch to the next, and "
      "a "
      "replay starts from its first value ({})",
      *variable, replay.reason);
}

}  // namespace

double replay_seconds(const Experiment& experiment, const std::string& device, watchdog::Limits limits) {
  const std::vector<Entry> entries = describe_experiment(experiment, {}, nullptr, false);
  const Case& variant = entries.at(experiment.variants.size() - 1).subject();
  if (variant.problem->unverified) throw Unsupported("it writes no memory, so there is nothing to compare");
  return Worker(limits, [&](const Message&,
                            const Worker::Listener&) { return Message(verified_seconds(variant, device)); })
      .ask({});
}

std::string source_digest(const Launch& launch) {
  return std::to_string(std::hash<std::string>{}(KernelFiles({}).with_headers(launch)));
}

Replay write_experiment(const KernelProfile& kernel, const fs::path& spool, const CaptureRequest& request) {
  const fs::path folder = request.folder / kernel.name;
  Replay replay{folder / "experiment.toml"};
  const SilentStderr silence;
  try {
    const auto record = read_record<LaunchRecord>(*kernel.take / "launch");
    CaptureRequest on_its_device = request;
    if (request.device.empty()) on_its_device.device = trimmed_name(record.device);
    replay.device = on_its_device.device;
    fs::create_directory(folder);
    Launch launch =
        write_sources(kernel.name, read_record<ProgramRecord>(spool / "programs" / record.program), folder);
    launch.global = record.global;
    launch.local = record.local;
    const Signature signature = inspect_in_own_language(launch, replay.device, request.limits);
    const Saved saved{launch, record, *kernel.take, signature, kernel.spent.calls};
    refuse_if_host_wrote(saved);
    // An output that starts poisoned is checked better and counted once, but only one that is written whole
    // can.
    std::string tried;
    for (const bool poisons_outputs : {true, false}) {
      const Translation translation = translate(saved, poisons_outputs);
      if (std::exchange(tried, translation.text) == translation.text) break;
      place_data(translation.data, folder);
      replace_file(replay.experiment, translation.text);
      try_out(replay, record, on_its_device);
      if (replay.is_verified) break;
    }
    note_facts(saved, replay);
  } catch (const std::runtime_error& error) {
    fs::remove_all(folder);
    return {.reason = error.what()};
  }
  return replay;
}

}  // namespace clwhy::capture
