#include "cli/timing.hpp"

#include <algorithm>
#include <iostream>

#include "cli/selection.hpp"
#include "diagnose/device/formats.hpp"
#include "diagnose/device/gauge.hpp"
#include "output/console.hpp"
#include "output/results.hpp"
#include "output/words.hpp"
#include "run/capacity.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace {

// A default that does not fit is skipped later. What the user asked for by a flag is refused now.
void require_room(const Setup& setup, const std::vector<Entry>& entries) {
  const DeviceInfo& device = setup.device;
  if (const auto group = setup.group;
      group && (group->count() > device.largest_group || group->width > device.largest_group_sides.width ||
                group->height > device.largest_group_sides.height)) {
    throw Refusal(
        fmt::format("--group={} is too large: the device allows {} work-items per group, and sides up to {}",
                    group->text(), device.largest_group, device.largest_group_sides.text()));
  }
  for (const Entry& entry : entries) {
    const auto reason = entry.sized_by_user ? lack_of_memory(entry.cases(), device) : std::nullopt;
    if (reason) throw Refusal(fmt::format("{} is too large: {}", entry.name().c_str(), *reason));
  }
  const auto is_ruled_out = [](const Entry& entry) {
    return entry.sized_by_user && !entry.subject().skip.empty();
  };
  if (std::ranges::all_of(entries, is_ruled_out)) {
    throw Refusal(
        fmt::format("{} cannot run: {}", entries.front().name().c_str(), entries.front().subject().skip));
  }
}

void require_outputs(const Options& options) {
  if (!options.out.empty()) require_writable(options.out);
  if (!options.tuning.tune) return;
  const std::filesystem::path& path = options.tuning.file;
  std::error_code error;
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path(), error);
  if (error) {
    throw Refusal(fmt::format("cannot write the tuning file {}: {}. Name another with --tuning_file",
                              path.string(), error.message()));
  }
  require_writable(path);
}

void log_candidate(const Case& variant, const Choice& choice, double seconds) {
  show_progress("");
  std::cerr << fmt::format("tuning {} {}: {}\n", variant.name.c_str(), to_string(choice),
                           duration_text(seconds));
}

Results results_for(Format format, const std::filesystem::path& path, const Options& options,
                    const TimedRun& run, const TableOptions& table) {
  const auto conclusions = [&setup = options.setup, &run] {
    return has_all_curves(run, setup)
               ? Json{{"description", description_json(curves_of(run, setup), setup.device)}}
               : Json::object();
  };
  if (format == Format::json)
    return {json_document(sized_setup(options), run, conclusions), path, false, run};
  return {format == Format::csv ? csv_document(run) : table_document(run, table), path, true, run};
}

void point_to_check(const Options& options) {
  const std::string advice =
      "\nThese runs cannot see a read out of bounds, an uninitialised value or a rare race. --check has more "
      "to find.\n";
  if (options.format == Format::console) return say(advice);
  std::cerr << advice.substr(1);
}

}  // namespace

int time_cases(Options options) {
  choose_setup(options);
  const DeviceInfo& device = options.setup.device;
  if (device.is_simulator) options.tuning.seconds = 0;  // its times say nothing
  const TuningFile winners(options.tuning.file, device, KernelFiles(options.kernel_dir));
  const std::vector<Entry> entries = chosen_entries(options, &winners);
  if (options.list_cases) return list_entries(entries);
  require_room(options.setup, entries);
  require_outputs(options);
  if (options.tuning.tune) options.tuning.log = log_candidate;

  TimedRun run({.device = options.device,
                .setup = options.setup,
                .sampling = {options.kernel_dir, options.tuning, options.min_seconds, options.time_wrong},
                .limits = options.limits,
                .cold = options.cold},
               entries);
  show_progress("measuring the ceilings");
  run.start();
  if (device.is_gpu) forget_gauge_if_wrong(device, run.conditions().ceilings);
  register_entries(run, options.repetitions);

  const TableOptions table{
      .tuning_file = options.tuning.tune || winners.has_winners() ? options.tuning.file : "",
      .picks_units = !options.has_time_unit,
      .is_quick = options.setup.quick && options.experiment.empty(),
      .sized_for = options.experiment.empty() ? sized_setup(options).device.gauge.speed : Speed{}};
  Results display = results_for(options.format, {}, options, run, table);
  Results file = results_for(options.out_format, options.out, options, run, table);
  try {
    benchmark::RunSpecifiedBenchmarks(&display, options.out.empty() ? nullptr : &file);
  } catch (...) {
    display.close(false);
    report_failures(run.supervisor().failures());
    file.close(false);
    throw;
  }
  report_failures(run.supervisor().failures());
  if (!options.experiment.empty()) point_to_check(options);
  return run.supervisor().status();
}

}  // namespace clwhy
