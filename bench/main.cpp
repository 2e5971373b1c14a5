#include <algorithm>
#include <numeric>

#include "experiment/preflight.hpp"
#include "explain/explain.hpp"
#include "harness/capacity.hpp"
#include "harness/error.hpp"
#include "harness/files.hpp"
#include "options.hpp"
#include "output/progress.hpp"
#include "selection.hpp"
#include "simulator/check.hpp"

namespace clwhy {
namespace {

constexpr int kExitFailed = 1;
constexpr int kExitRefused = 2;

// A default that does not fit is skipped later. What the user asked for by a flag is refused now.
void require_room(const Settings& settings, const std::vector<Entry>& entries) {
  const DeviceInfo& device = settings.device;
  if (const auto group = settings.group;
      group && (group->count() > device.largest_group || group->width > device.largest_group_sides.width ||
                group->height > device.largest_group_sides.height)) {
    throw Refusal(
        fmt::format("--group={} is too large: the device allows {} work-items a group, and sides up to {}",
                    group->text(), device.largest_group, device.largest_group_sides.text()));
  }
  for (const Entry& entry : entries) {
    const auto reason = entry.sized_by_user ? lack_of_memory(entry.cases(), device) : std::nullopt;
    if (reason) throw Refusal(fmt::format("{} is too large: {}", entry.name(), *reason));
  }
  const auto is_ruled_out = [](const Entry& entry) {
    return entry.sized_by_user && !entry.cases().back()->skip.empty();
  };
  if (std::ranges::all_of(entries, is_ruled_out)) {
    throw Refusal(
        fmt::format("{} cannot run: {}", entries.front().name(), entries.front().cases().back()->skip));
  }
}

void require_outputs(const Options& options) {
  if (!options.out.empty()) require_writable(options.out);
  if (!options.session.tune) return;
  const std::filesystem::path& path = options.session.tuning_file;
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  require_writable(path);
}

std::string remarks(const Options& options, const Session& session, const Ceilings& ceilings) {
  std::string text;
  if (options.session.tune || session.tuning().has_winners()) {
    text += fmt::format("Tuning    {}\n", session.tuning().path().string());
  }
  if (ceilings.clock == Clock::host)
    text += "Clock     the host's: the driver's event times disagree with it\n";
  return text;
}

void register_entries(const std::vector<Entry>& entries, Runner& runner, std::size_t repetitions) {
  const auto calls = std::make_shared<std::vector<std::size_t>>(entries.size());
  for (std::size_t index = 0; index < entries.size(); ++index) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered
    benchmark::RegisterBenchmark(entries[index].name().c_str(), [=, &entries,
                                                                 &runner](benchmark::State& state) {
      (*calls)[index] = std::min((*calls)[index] + 1, repetitions);
      const std::size_t begun = std::reduce(calls->begin(), calls->end());
      show_progress(fmt::format("[{}/{}] {}", begun, entries.size() * repetitions, entries[index].name()));
      runner.run(state, entries[index]);
    })->UseManualTime();
  }
}

int report_failures(const Runner& runner) {
  int exit_code = 0;
  for (const auto& [name, outcome] : runner.outcomes()) {
    if (outcome.failed.empty()) continue;
    fmt::print(stderr, "clwhy: {} failed: {}\n", name, outcome.failed);
    exit_code = kExitFailed;
  }
  return exit_code;
}

int measure(const Options& options, const FoundDevice& found, const std::vector<Entry>& entries) {
  const Settings& settings = options.settings;
  require_room(settings, entries);
  require_outputs(options);
  const Device device(found);
  Session session(device, options.session);
  watchdog::start(options.limits);  // after the driver has installed its own signal handlers
  require_launchable(entries, session.programs());

  show_progress("measuring the ceilings");
  const Conditions conditions{device.info, measure_ceilings(session, settings), options.cold};
  Runner runner(session, conditions, options.min_seconds,
                options.cold ? make_cache_flush(session, settings) : nullptr);
  if (options.interleave) {
    for (const Entry& entry : entries) {
      show_progress("verifying " + entry.name());
      runner.prepare(entry);
    }
  }
  register_entries(entries, runner, options.repetitions);

  const RunInfo run{settings, conditions, entries, runner, remarks(options, session, conditions.ceilings)};
  Results display(options.format, {}, run);
  Results file(options.out_format, options.out, run);
  benchmark::RunSpecifiedBenchmarks(&display, options.out.empty() ? nullptr : &file);
  return report_failures(runner);
}

int run(Options options) {
  if (options.list_devices) {
    fmt::print("{}", list_devices());
    return 0;
  }
  if (options.check) return check(options) ? 0 : kExitFailed;
  if (options.explain) return explain(options) ? 0 : kExitFailed;
  const FoundDevice found = find_device(options.device);
  options.settings.device = found.info;
  options.settings.gpu_kernels = options.kernels.empty() ? !found.info.is_cpu : options.kernels == "gpu";
  const std::vector<Entry> entries = chosen_entries(options);
  if (options.session.tune) {
    options.session.log = [](const std::string& line) {
      show_progress("");
      std::cerr << "tuning " << line << "\n";
    };
  }
  if (!options.list_cases) return measure(options, found, entries);
  list_entries(entries);
  return 0;
}

int refuse(const std::string& cause) {
  show_progress("");
  std::cerr << "clwhy: " << cause << "\n";
  return kExitRefused;
}

}  // namespace
}  // namespace clwhy

int main(int argc, char** argv) {
  try {
    const std::optional<clwhy::Options> options = clwhy::parse_options(argc, argv);
    return options ? clwhy::run(*options) : 0;
  } catch (const cl::Error& error) {
    return clwhy::refuse(clwhy::describe(error));
  } catch (const std::exception& error) {
    return clwhy::refuse(error.what());
  }
}
