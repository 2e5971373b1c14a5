#include "explain/explain.hpp"

#include <set>

#include "experiment/preflight.hpp"
#include "explain/findings.hpp"
#include "explain/json.hpp"
#include "explain/simulate.hpp"
#include "explain/text.hpp"
#include "harness/capacity.hpp"
#include "harness/error.hpp"
#include "harness/files.hpp"
#include "harness/search.hpp"
#include "selection.hpp"
#include "simulator/simulator.hpp"

namespace clwhy {
namespace {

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

// Once each, and without the libraries and transfers, which have no source to explain.
std::vector<const Case*> cases_with_kernels(const std::vector<Entry>& entries) {
  std::vector<const Case*> cases;
  std::set<std::string> seen;
  for (const Entry& entry : entries) {
    for (const Case* variant : entry.cases()) {
      if (!default_launches(*variant).empty() && seen.insert(variant->name).second) cases.push_back(variant);
    }
  }
  if (cases.empty()) throw Refusal("none of the chosen cases has a kernel for --explain to simulate");
  return cases;
}

class Explainer {
 public:
  Explainer(const Options& options, const FoundDevice& found)
      : options_(options),
        device_(found),
        programs_(device_, options.session.kernel_dir),
        file_(options.model) {}

  bool run(const std::vector<Entry>& entries) {
    const std::vector<const Case*> cases = cases_with_kernels(entries);
    const std::filesystem::path& out = options_.explain_out;
    watchdog::start(options_.limits);
    require_launchable(entries, programs_);
    say(preface(options_.model));
    for (const Case* variant : cases) {
      attempt(*variant);
      const bool is_due = !out.empty() && (variant == cases.back() || !is_stream(out));
      if (is_due && explained_ + failed_ > 0) replace_file(out, file_.text());
    }
    if (explained_ + failed_ == 0) throw Refusal("none of the chosen cases can be simulated");
    return failed_ == 0;
  }

 private:
  void attempt(const Case& variant) {
    watchdog::set_activity("explaining " + variant.name);
    const watchdog::Deadline deadline(watchdog::Scope::whole_case);
    try {
      explain_case(variant);
      ++explained_;
    } catch (const Unsupported& reason) {
      say(fmt::format("\n{}\n  skipped: {}\n", variant.name, reason.what()));
      file_.add_unexplained(variant.name, "skipped", reason.what());
    } catch (const Failure& failure) {
      fmt::print(stderr, "clwhy: {} failed: {}\n", variant.name, failure.what());
      file_.add_unexplained(variant.name, "failed", failure.what());
      workspace_.reset();  // a wrong kernel may have damaged the inputs
      ++failed_;
    }
  }

  void explain_case(const Case& variant) {
    if (!variant.skip.empty()) throw Unsupported(variant.skip);
    if (const auto reason = lack_of_memory({&variant}, options_.settings.device)) throw Unsupported(*reason);
    if (!workspace_ || &workspace_->problem() != variant.problem.get())
      workspace_.emplace(device_, variant.problem);
    Explanation explanation = simulate(variant, options_.model, *workspace_, programs_);
    explanation.findings = findings_in(explanation.kernels, options_.model);
    say(as_text(explanation, options_.model));
    file_.add(explanation);
  }

  const Options& options_;
  Device device_;
  Programs programs_;
  std::optional<Workspace> workspace_;
  ExplanationFile file_;
  std::size_t explained_ = 0;
  std::size_t failed_ = 0;
};

}  // namespace

bool explain(Options options) {
  if (!options.explain_out.empty()) require_writable(options.explain_out);
  const std::filesystem::path plugin = find_plugin();
  // Without --quick, Oclgrind would list every group of a launch. The plugin picks its own.
  // Oclgrind charges a kernel with the local arrays of all others whose names start with its own.
  const FoundDevice found =
      enter_simulator(options, "--explain",
                      {"--quick", "--local-mem-size", "4194304", "--plugins", plugin, "--build-options",
                       "-fpass-plugin=" + plugin.filename().string()});
  options.settings.device = as_a_gpu(found.info);
  options.settings.gpu_kernels = options.kernels != "cpu";
  options.session.tuning_file.clear();
  const std::vector<Entry> entries = chosen_entries(options);
  if (!options.list_cases) return Explainer(options, found).run(entries);
  list_entries(entries);
  return true;
}

}  // namespace clwhy
