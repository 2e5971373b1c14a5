#include "diagnose/explain/simulate.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <set>

#include "describe/choices.hpp"
#include "diagnose/finding.hpp"
#include "diagnose/simulator.hpp"
#include "run/execution.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace fs = std::filesystem;
namespace {

constexpr double kMostItemsRunWhole = 65536;
constexpr std::size_t kSampledGroups = 64;
constexpr std::size_t kLargestAssumedGroup = 256;

// For a case, in instructions of one work-item. Oclgrind runs several million a second.
constexpr double kWholeEffort = 30e6;
constexpr double kSampleEffort = 4e6;
constexpr double kGroupEffort = 12e6;
constexpr double kIndicesEffort = 50e6;  // for the launches that write another's indices

// Of one kernel's launches of one shape, which differ in their numbers. They stand for the others.
constexpr std::size_t kMostAlike = 12;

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

Budget budget_for(const KernelCounts& kernel, std::size_t launches) {
  const bool is_small = kernel.items() <= kMostItemsRunWhole;
  const auto shares = static_cast<double>(launches);
  return {is_small ? kernel.groups : kSampledGroups, (is_small ? kWholeEffort : kSampleEffort) / shares,
          kGroupEffort / std::min(shares, 4.0)};
}

// A header from elsewhere goes by its name alone, which keeps this machine's folders out of the results.
SourceLine shown(const SourceLine& place) {
  const fs::path file = place.file;
  return {file.is_absolute() ? file.filename() : file, place.line};
}

void read_source(const SourceLine& place, const Launch& launch, const Programs& programs,
                 Explanation& explanation) {
  const auto [entry, is_new] = explanation.sources.try_emplace(shown(place).file);
  if (!is_new) return;
  const fs::path path = fs::path(launch.user.value_or(UserCode{}).folder) / place.file;
  if (launch.user && !fs::is_regular_file(path)) return;  // a #line can name anything
  std::istringstream text(launch.user ? read_text(path, kLargestSourceKiB)
                                      : programs.files().own_file(place.file));
  for (std::string line; std::getline(text, line);) entry->second.push_back(line.substr(0, line.find('\r')));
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
  return place + parse_finding(first_message).headline() + ". --check says more" +
         (execution->caveat().empty() ? "" : ". Note that " + execution->caveat());
}

struct Chosen {
  std::vector<Launch> launches;
  std::vector<std::size_t> repeats;
};

bool differs_only_in_numbers(Launch one, Launch other) {
  for (Launch* launch : {&one, &other}) {
    std::erase_if(launch->args,
                  [](const Argument& argument) { return !std::holds_alternative<std::string>(argument); });
    launch->global_offset.clear();
    launch->user.reset();
  }
  return one == other;
}

// A launch that is the same as an earlier one is not simulated again, and of many that are alike only some
// are.
Chosen choose_launches(const std::vector<Launch>& all) {
  std::vector<std::vector<std::size_t>> families;
  for (std::size_t index = 0; index < all.size(); ++index) {
    auto family = std::ranges::find_if(
        families, [&](const auto& own) { return differs_only_in_numbers(all[own.front()], all[index]); });
    if (family == families.end()) family = families.emplace(family);
    family->push_back(index);
  }
  std::map<std::size_t, std::size_t> repeats;
  for (const std::vector<std::size_t>& family : families) {
    const std::size_t step = ceil_div(family.size(), kMostAlike);
    for (std::size_t place = 0; place < family.size(); ++place) {
      const Launch& standing_in = all[family[place - place % step]];
      ++repeats[*std::ranges::find_if(family, [&](std::size_t index) { return all[index] == standing_in; })];
    }
  }
  Chosen chosen;
  for (const auto& [index, times] : repeats) {
    chosen.launches.push_back(all[index]);
    chosen.repeats.push_back(times);
  }
  return chosen;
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

// Marks the launches that are steered by what a sampled one wrote, and returns those that wrote them.
std::set<std::size_t> find_unknown_indices(std::vector<KernelCounts>& kernels) {
  std::map<std::size_t, std::set<std::size_t>> sampled_writers;  // by buffer
  std::set<std::size_t> needed;
  for (std::size_t launch = 0; launch < kernels.size(); ++launch) {
    KernelCounts& kernel = kernels[launch];
    kernel.unknown_indices.clear();
    std::set<std::size_t> upstream;
    if (!kernel.is_whole()) upstream.insert(launch);
    for (const Use& use : kernel.uses) {
      if (use.space == Space::local || use.space == Space::private_array || use.direction != Direction::load)
        continue;
      const std::set<std::size_t>& writers = sampled_writers[use.buffer_id];
      upstream.insert(writers.begin(), writers.end());
      if (!use.steers || writers.empty()) continue;
      kernel.unknown_indices = use.buffer;
      needed.insert(writers.begin(), writers.end());
    }
    for (const Use& use : kernel.uses) {
      if (use.space == Space::global && use.direction != Direction::load)
        sampled_writers[use.buffer_id].insert(upstream.begin(), upstream.end());
    }
  }
  return needed;
}

// Gives those launches all of their groups, if that is affordable.
bool widen(Job& job, const std::set<std::size_t>& needed, const std::vector<KernelCounts>& kernels) {
  double effort = 0;
  for (const std::size_t launch : needed) {
    const Simulation& sample = job.launches[launch];
    if (sample.skips_trips || sample.cut_short) return false;
    effort +=
        sample.effort * static_cast<double>(kernels[launch].groups) / static_cast<double>(sample.groups_run);
  }
  if (needed.empty() || effort > kIndicesEffort) return false;
  for (std::size_t launch = 0; launch < kernels.size(); ++launch) {
    Simulation& simulation = job.launches[launch];
    simulation = {needed.contains(launch) ? Budget{kernels[launch].groups, 2 * kIndicesEffort, kGroupEffort}
                                          : simulation.budget};
  }
  job = {.model = job.model, .launches = job.launches, .may_skip_trips = job.may_skip_trips};
  return true;
}

// Launches whose counts came out the same are told of once.
void merge_identical(std::vector<KernelCounts>& kernels) {
  const auto facts = [](const KernelCounts& kernel) {
    std::vector<double> all{kernel.items(), kernel.total.instructions, kernel.total.active};
    for (const Requests& requests : kernel.total.requests) all.push_back(requests.cost);
    return std::tuple(kernel.name, kernel.group, kernel.unknown_indices, all);
  };
  std::vector<KernelCounts> distinct;
  for (KernelCounts& kernel : kernels) {
    const auto same = std::ranges::find(distinct, facts(kernel), facts);
    if (same == distinct.end()) {
      distinct.push_back(std::move(kernel));
    } else {
      same->repeats += kernel.repeats;
    }
  }
  kernels = std::move(distinct);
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
  Explanation explanation{variant.name};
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
    for (const auto& line : job.launches[index].lines)
      read_source(line.first, launches[index], programs, explanation);
  }
  merge_identical(kernels);
  return explanation;
}

}  // namespace clwhy
