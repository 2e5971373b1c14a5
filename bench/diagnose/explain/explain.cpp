#include "diagnose/explain/explain.hpp"

#include "diagnose/explain/json.hpp"
#include "diagnose/explain/ranking.hpp"
#include "diagnose/explain/simulate.hpp"
#include "diagnose/explain/text.hpp"
#include "diagnose/explain/widths.hpp"
#include "diagnose/simulator.hpp"
#include "output/console.hpp"
#include "run/capacity.hpp"
#include "run/preflight.hpp"
#include "select/selection.hpp"
#include "support/files.hpp"

namespace clwhy {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Requests, count, cost, least, straddled, split, values, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counts, instructions, active, masked, doubles, divisions, barriers,
                                   atomics, pixels, requests, operations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Use, place, buffer, space, direction, buffer_id, buffer_bytes, is_gather,
                                   is_member, steers, is_in_loop, requests, repeats, broadcasts, lines,
                                   missed_lines, missed_sectors, fresh_sectors, fresh_bytes, waits, shared,
                                   collisions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pitch, now, better, ways)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelCounts, name, group, is_group_assumed, group_items, groups,
                                   groups_run, cut_short, lines, total, repeats, skips_trips,
                                   has_relaxed_math, imbalance, slowest_group, local_bytes, uses, pitches,
                                   unknown_indices)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Explanation, name, kernels, sources)

namespace {

constexpr std::size_t kModelUnits = 128;

// Fixtures then describe the launches that they would give a large GPU, and not a simulator.
DeviceInfo as_a_gpu(DeviceInfo device) {
  device.is_gpu = true;
  device.is_simulator = false;
  device.shares_host_memory = true;
  device.compute_units = kModelUnits;
  device.local_bytes = 48 * kKiB;
  device.global_bytes = device.largest_buffer = 64 * kKiB * kMiB;
  return device;
}

// The worker's side.
class Simulator {
 public:
  Simulator(const ExplainRequest& request, const Model& model)
      : request_(request),
        model_(model),
        device_(find_device(kSimulator, false)),
        programs_(device_, request.cases.kernel_dir) {}

  Programs& programs() { return programs_; }

  Explanation count(const Case& variant) {
    if (const auto reason = lack_of_memory({&variant}, request_.cases.setup.device))
      throw Unsupported(*reason);
    if (!workspace_ || &workspace_->problem() != variant.problem.get())
      workspace_.emplace(device_, variant.problem);
    return simulate(variant, model_, *workspace_, programs_);
  }

 private:
  const ExplainRequest& request_;
  const Model& model_;
  Device device_;
  Programs programs_;
  std::optional<Workspace> workspace_;
};

int explain_entries(const ExplainRequest& request, const std::vector<Entry>& entries, const Model& model,
                    const Costs& costs) {
  const std::vector<const Case*> cases = cases_with_kernels(entries, "--explain to simulate");
  std::optional<Simulator> simulator;
  Supervisor supervisor(request.cases.limits, [&](const Message& index, const Worker::Listener&) -> Message {
    if (!simulator) simulator.emplace(request, model);
    if (!index.is_null()) return simulator->count(*cases.at(index));
    const SimulatorLog unheard([](const std::string&) {});  // each case meets its own trouble again
    require_launchable(entries, simulator->programs());
    return {};
  });
  supervisor.prepare({});
  say(preface(model, costs));

  ExplanationFile file(model, costs);
  std::vector<Explanation> all;
  bool has_result = false;
  const auto use = [&](const Message& counts) {
    auto explanation = counts.get<Explanation>();
    conclude(explanation, model, costs);
    say(as_text(explanation, model));
    file.add(explanation);
    all.push_back({.name = explanation.name,
                   .findings = explanation.findings,
                   .seconds = explanation.seconds,
                   .bound = explanation.bound,
                   .unknown = explanation.unknown});
  };
  const auto finish = [&](bool is_complete) {
    report_failures(supervisor.failures());
    if (has_result && !request.out.empty()) replace_file(request.out, file.text(is_complete));
  };
  try {
    for (std::size_t index = 0; index < cases.size(); ++index) {
      const std::string& name = cases[index]->name.text();
      const std::optional<Stop> stop = supervisor.attempt(name, {cases[index]}, index, use);
      if (stop) file.add_unexplained(name, stop->is_failure ? "failed" : "skipped", stop->reason);
      if (stop && !stop->is_failure) say(fmt::format("\n{}\n  skipped: {}\n", name, stop->reason));
      has_result |= !stop || stop->is_failure;
    }
  } catch (...) {
    finish(false);
    throw;
  }
  if (all.size() > 1) say(summary(all));
  finish(true);
  if (!has_result) throw Refusal("none of the chosen cases can be simulated");
  return supervisor.status();
}

}  // namespace

int explain(ExplainRequest request) {
  if (!request.out.empty()) require_writable(request.out);
  const std::filesystem::path plugin = find_plugin();
  // Without --quick, Oclgrind would list every group of a launch. The plugin picks its own.
  // Oclgrind charges a kernel with the local arrays of all others whose names start with its own.
  const DeviceInfo simulator =
      enter_simulator(request.command_line, "--explain",
                      {"--quick", "--local-mem-size", "4194304", "--plugins", plugin, "--build-options",
                       "-fpass-plugin=" + plugin.filename().string()});
  const ModelledDevice modelled = modelled_device(request.device_file, request.model_flags);
  request.cases.setup.device = as_a_gpu(simulator);
  request.cases.setup.gpu_kernels = request.cases.kernels != "cpu";
  const std::vector<Entry> entries = chosen_entries(request.cases);
  return request.cases.list_cases ? list_entries(entries)
                                  : explain_entries(request, entries, modelled.model, modelled.costs);
}

}  // namespace clwhy
