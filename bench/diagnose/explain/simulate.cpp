#include "diagnose/explain/simulate.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <set>

#include "describe/choices.hpp"
#include "diagnose/explain/sampling.hpp"
#include "diagnose/simulator.hpp"
#include "diagnose/simulator_message.hpp"
#include "run/execution.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kLargestAssumedGroup = 256;

// Gives the plugin a job for as long as this lives.
class Assignment {
 public:
  explicit Assignment(Job& job) {
    void* plugin = dlopen(find_plugin().c_str(), RTLD_NOW | RTLD_NOLOAD);
    if (plugin == nullptr) throw Refusal("Oclgrind could not load " + find_plugin().string());
    slot_ = static_cast<Job**>(dlsym(plugin, kJobSymbol));
    *slot_ = &job;
  }
  Assignment(const Assignment&) = delete;
  Assignment& operator=(const Assignment&) = delete;
  ~Assignment() { *slot_ = nullptr; }

 private:
  Job** slot_;
};

// Left to itself, Oclgrind would take groups of one, which no GPU's driver does.
std::vector<std::size_t> assumed_group(const Launch& launch, const Model& model, const Device& device,
                                       Programs& programs) {
  const auto required =
      programs.kernel(launch).kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device.handle);
  std::vector<std::size_t> group;
  std::size_t room = kLargestAssumedGroup;
  for (const std::size_t items : launch.global) {
    const std::size_t step = items % model.warp == 0 && room % model.warp == 0 ? model.warp : 1;
    std::size_t side = room;
    while (items % side != 0) side -= step;
    room /= side;
    group.push_back(required[0] > 0 ? required.at(group.size()) : side);
  }
  return group;
}

KernelCounts shape_of(const Launch& launch) {
  KernelCounts kernel{.name = launch.kernel, .group = launch.local, .group_items = 1, .groups = 1};
  for (std::size_t side = 0; side < launch.local.size(); ++side) {
    kernel.group_items *= launch.local[side];
    kernel.groups *= ceil_div(launch.global[side], launch.local[side]);
  }
  kernel.has_relaxed_math = launch.has_option("-cl-fast-relaxed-math");
  return kernel;
}

// A header from elsewhere goes by its name alone, which keeps this machine's folders out of the results.
SourceLine shown(const SourceLine& place) {
  const fs::path file = place.file;
  return {file.is_absolute() ? file.filename() : file, place.line};
}

// Returns the fault that ended it, if one did.
std::string run(Job& job, const Case& variant, const std::vector<Launch>& launches, Workspace& workspace,
                Programs& programs) {
  std::string first_message;
  const SimulatorLog log([&](const std::string& message) {
    if (first_message.empty()) first_message = message;
  });
  const std::unique_ptr<Execution> execution = start_kernels(variant, launches, workspace, programs);
  execution->restore();
  const Assignment assignment(job);
  execution->run(1);
  if (!job.faulted) return "";
  if (std::ranges::any_of(job.launches, &Simulation::skips_trips)) {  // the skipped trips may be to blame
    for (Simulation& simulation : job.launches) simulation = {simulation.budget};
    job = {.model = job.model, .launches = job.launches, .may_skip_trips = false};
    return run(job, variant, launches, workspace, programs);
  }
  const std::string place = job.fault.line > 0 ? fmt::format("{}:{}: ", job.fault.file, job.fault.line) : "";
  return place + parse_message(first_message).headline() + ". --check says more" +
         (execution->caveat().empty() ? "" : ". Note that " + execution->caveat());
}

void take_counts(const Simulation& simulation, KernelCounts& kernel) {
  kernel.groups_run = simulation.groups_run;
  kernel.cut_short = simulation.cut_short;
  kernel.skips_trips = simulation.skips_trips;
  kernel.imbalance = simulation.imbalance;
  kernel.slowest_group = simulation.slowest_group;
  kernel.local_bytes = simulation.local_bytes;
  kernel.pitches = simulation.pitches;
  kernel.lines.clear();
  kernel.total = {};
  const double scale = simulation.scale;
  for (const auto& [place, counts] : simulation.lines) {
    kernel.lines[shown(place)].add(counts, scale);
    kernel.total.add(counts, scale);
  }
  kernel.uses = simulation.uses;
  for (Use& use : kernel.uses) {
    use.scale(scale);
    use.place = shown(use.place);
  }
}

}  // namespace

fs::path find_plugin() {
  if (const std::optional<fs::path> plugin = find_module("clwhy-counters.so")) return *plugin;
  throw Refusal(
      fmt::format("--explain needs its Oclgrind plugin, clwhy-counters.so, which this build lacks. That "
                  "needs Oclgrind, its headers and those of its LLVM. {}. Then build clwhy again",
                  how_to_get_oclgrind("oclgrind liboclgrind-dev")));
}

Explanation simulate(const Case& variant, const Model& model, Workspace& workspace, Programs& programs) {
  Explanation explanation{variant.name.text()};
  std::vector<KernelCounts>& kernels = explanation.kernels;
  Job job{model};
  auto [launches, repeats] = choose_launches(default_launches(variant));
  for (Launch& launch : launches) {
    const bool is_assumed = launch.local.empty();
    if (is_assumed) launch.local = assumed_group(launch, model, workspace.device(), programs);
    KernelCounts& kernel = kernels.emplace_back(shape_of(launch));
    kernel.is_group_assumed = is_assumed;
    kernel.repeats = repeats[kernels.size() - 1];
    job.launches.push_back({budget_for(kernel, launches.size())});
  }
  for (int pass = 0; pass < 2; ++pass) {
    const std::string fault = run(job, variant, launches, workspace, programs);
    for (std::size_t index = 0; index < launches.size(); ++index)
      take_counts(job.launches[index], kernels[index]);
    const std::set<std::size_t> needed = find_unknown_indices(kernels);
    // Indices that were never written are not the kernel's fault.
    if (!fault.empty() && kernels.at(job.faulty_launch).unknown_indices.empty()) throw Failure(fault);
    if (pass > 0 || !widen(job, needed, kernels)) break;
  }
  for (std::size_t index = 0; index < launches.size(); ++index) {
    for (const auto& line : job.launches[index].lines) {
      const auto [source, is_new] = explanation.sources.try_emplace(shown(line.first).file);
      if (is_new) source->second = programs.files().lines_of(line.first.file, launches[index]);
    }
  }
  merge_identical(kernels);
  return explanation;
}

}  // namespace clwhy
