#include "diagnose/device/describe.hpp"

#include "gauge/formats.hpp"
#include "output/console.hpp"
#include "output/json_file.hpp"
#include "select/selection.hpp"
#include "support/files.hpp"

namespace clwhy {

int describe_by_measurement(DescribeRequest request) {
  constexpr double kSecondsPerCase = 0.005;
  // Another program can take half of a cache for seconds, so the small cases are seen at several times.
  constexpr int kPasses = 4;
  constexpr double kSmallBytes = 6 * kMiB;
  if (!request.out.empty()) require_writable(request.out);
  choose_setup(request.cases);
  const Setup& setup = request.cases.setup;
  const std::vector<Entry> entries = curve_entries(setup);
  TimedRun run({.device = request.cases.device,
                .setup = setup,
                .sampling = {request.cases.kernel_dir, {.seconds = request.tune_seconds}, kSecondsPerCase},
                .limits = request.cases.limits,
                .ceiling_seconds = 0},
               entries);
  run.start();
  for (int pass = 0; pass < kPasses; ++pass) {
    for (const Entry& entry : entries) {
      if (pass > 0 && total_bytes(entry.subject().problem->buffers) > kSmallBytes) continue;
      show_progress(entry.name().text());
      run.measure(entry, 1);
    }
  }
  show_progress("");
  report_failures(run.supervisor().failures());
  const Curves curves = curves_of(run, setup);
  say(description_text(curves, setup.device));
  if (!request.out.empty()) {
    const Json document = description_json(curves, setup.device);
    replace_file(request.out, file_text(document));
  }
  return run.supervisor().status();
}

}  // namespace clwhy
