#include "diagnose/device/describe.hpp"

#include "cli/selection.hpp"
#include "diagnose/device/formats.hpp"
#include "output/console.hpp"
#include "output/json_file.hpp"
#include "support/files.hpp"

namespace clwhy {

int describe_by_measurement(Options options) {
  constexpr double kSecondsPerCase = 0.005;
  // Another program can take half of a cache for seconds, so the small cases are seen at several times.
  constexpr int kPasses = 4;
  constexpr double kSmallBytes = 6 * kMiB;
  if (!options.describe_out.empty()) require_writable(options.describe_out);
  choose_setup(options);
  const Setup& setup = options.setup;
  const std::vector<Entry> entries = curve_entries(setup);
  TimedRun run({.device = options.device,
                .setup = setup,
                .sampling = {options.kernel_dir, {.seconds = options.tuning.seconds}, kSecondsPerCase},
                .limits = options.limits,
                .ceiling_seconds = 0},
               entries);
  run.start();
  for (int pass = 0; pass < kPasses; ++pass) {
    for (const Entry& entry : entries) {
      if (pass > 0 && total_bytes(entry.subject().problem->buffers) > kSmallBytes) continue;
      show_progress(entry.name());
      run.measure(entry, 1);
    }
  }
  show_progress("");
  report_failures(run.supervisor().failures());
  const Curves curves = curves_of(run, setup);
  say(description_text(curves, setup.device));
  if (!options.describe_out.empty()) {
    const Json document = description_json(curves, setup.device);
    replace_file(options.describe_out, file_text(document));
  }
  return run.supervisor().status();
}

}  // namespace clwhy
