#include "timing/timing.hpp"

#include <algorithm>
#include <iostream>

#include "gauge/formats.hpp"
#include "gauge/gauge.hpp"
#include "output/console.hpp"
#include "output/results.hpp"
#include "output/words.hpp"
#include "run/capacity.hpp"
#include "select/selection.hpp"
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
    if (reason) throw Refusal(fmt::format("{} is too large: {}", entry.name().text(), *reason));
  }
  const auto is_ruled_out = [](const Entry& entry) {
    return entry.sized_by_user && !entry.subject().skip.empty();
  };
  if (std::ranges::all_of(entries, is_ruled_out)) {
    throw Refusal(
        fmt::format("{} cannot run: {}", entries.front().name().text(), entries.front().subject().skip));
  }
}

void require_outputs(const TimingRequest& request) {
  if (!request.out.empty()) require_writable(request.out);
  if (!request.tuning.tune) return;
  const std::filesystem::path& path = request.tuning.file;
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
  std::cerr << fmt::format("tuning {} {}: {}\n", variant.name.text(), to_string(choice),
                           duration_text(seconds));
}

Results results_for(Format format, const std::filesystem::path& path, const TimingRequest& request,
                    const TimedRun& run, const TableOptions& table) {
  const auto conclusions = [&setup = request.cases.setup, &run] {
    return has_all_curves(run, setup)
               ? Json{{"description", description_json(curves_of(run, setup), setup.device)}}
               : Json::object();
  };
  if (format == Format::json)
    return {json_document(sized_setup(request.cases), run, conclusions), path, false, run};
  return {format == Format::csv ? csv_document(run) : table_document(run, table), path, true, run};
}

void point_to_check(const TimingRequest& request) {
  const std::string advice =
      "\nThese runs cannot see a read out of bounds, an uninitialised value or a rare race. --check has more "
      "to find.\n";
  if (request.format == Format::console) return say(advice);
  std::cerr << advice.substr(1);
}

}  // namespace

int time_cases(TimingRequest request) {
  choose_setup(request.cases);
  const DeviceInfo& device = request.cases.setup.device;
  if (device.is_simulator) request.tuning.seconds = 0;  // its times say nothing
  if (!device.is_simulator && !request.cases.setup.quick)
    request.tuning.cache = user_folder("XDG_CACHE_HOME", ".cache") / "choices";
  const TuningFile winners(request.tuning.file, device, KernelFiles(request.cases.kernel_dir));
  const std::vector<Entry> entries = chosen_entries(request.cases, &winners, request.tuning.tune);
  if (request.cases.list_cases) return list_entries(entries);
  require_room(request.cases.setup, entries);
  require_outputs(request);
  if (request.tuning.tune) request.tuning.log = log_candidate;

  TimedRun run(
      {.device = request.cases.device,
       .setup = request.cases.setup,
       .sampling = {request.cases.kernel_dir, request.tuning, request.min_seconds, request.time_wrong},
       .limits = request.cases.limits,
       .cold = request.cold},
      entries);
  show_progress("measuring the ceilings");
  run.start();
  if (device.is_gpu) forget_gauge_if_wrong(device, run.conditions().ceilings);
  register_entries(run, request.repetitions);

  const TableOptions table{
      .tuning_file = request.tuning.tune || winners.has_winners() ? request.tuning.file : "",
      .picks_units = !request.has_time_unit,
      .is_quick = request.cases.setup.quick && request.cases.experiment.empty(),
      .sized_for =
          request.cases.experiment.empty() ? sized_setup(request.cases).device.gauge.speed : Speed{}};
  Results display = results_for(request.format, {}, request, run, table);
  Results file = results_for(request.out_format, request.out, request, run, table);
  try {
    benchmark::RunSpecifiedBenchmarks(&display, request.out.empty() ? nullptr : &file);
  } catch (...) {
    display.close(false);
    report_failures(run.supervisor().failures());
    file.close(false);
    throw;
  }
  report_failures(run.supervisor().failures());
  if (!request.cases.experiment.empty()) point_to_check(request);
  return run.supervisor().status();
}

}  // namespace clwhy
