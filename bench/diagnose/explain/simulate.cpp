#include "diagnose/explain/simulate.hpp"

#include <dlfcn.h>

#include <algorithm>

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

KernelCounts shape_of(const Launch& launch, const Case& variant) {
  KernelCounts kernel{.name = launch.kernel, .group = launch.local, .group_items = 1, .groups = 1};
  for (std::size_t side = 0; side < launch.local.size(); ++side) {
    kernel.group_items *= launch.local[side];
    kernel.groups *= ceil_div(launch.global[side], launch.local[side]);
  }
  const bool is_alone = default_launches(variant).size() == 1;  // else an output may be the next one's input
  for (const Buffer& buffer : all_buffers(*variant.problem, variant)) {
    const bool is_only_written = is_alone && buffer.role == Role::output && !buffer.is_in_place();
    if (!is_only_written && launch.takes(buffer.name)) kernel.readable_bytes += total_bytes({buffer});
  }
  return kernel;
}

Budget budget_for(const KernelCounts& kernel, std::size_t launches) {
  const bool is_small = kernel.items() <= kMostItemsRunWhole;
  const auto shares = static_cast<double>(launches);
  return {is_small ? kernel.groups : kSampledGroups, (is_small ? kWholeEffort : kSampleEffort) / shares,
          kGroupEffort / shares};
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

void run(Job& job, const Case& variant, const std::vector<Launch>& launches, Workspace& workspace,
         Programs& programs) {
  std::string first_message;
  const SimulatorLog log([&](const std::string& message) {
    if (first_message.empty()) first_message = message;
  });
  const std::unique_ptr<Execution> execution = start_kernels(variant, launches, workspace, programs);
  execution->restore();
  const Assignment assignment(job);
  execution->run(1);
  if (!job.faulted) return;
  const std::string place = job.fault.line > 0 ? fmt::format("{}:{}: ", job.fault.file, job.fault.line) : "";
  throw Failure(place + parse_finding(first_message).headline() + ". --check says more" +
                (execution->caveat().empty() ? "" : ". Note that " + execution->caveat()));
}

}  // namespace

fs::path find_plugin() {
  if (const std::optional<fs::path> plugin = find_module("clwhy-counters.so")) return *plugin;
  throw Refusal(
      "--explain needs its Oclgrind plugin, clwhy-counters.so, which this build lacks. Install oclgrind, "
      "liboclgrind-dev and the headers of the LLVM that Oclgrind uses (llvm-14-dev on Debian 12), and build "
      "again. tools/run does both");
}

Explanation simulate(const Case& variant, const Model& model, Workspace& workspace, Programs& programs) {
  Explanation explanation{variant.name};
  Job job{model};
  std::vector<Launch> launches;
  std::vector<std::size_t> repeats;
  for (const Launch& launch : default_launches(variant)) {
    const std::size_t earlier = std::ranges::find(launches, launch) - launches.begin();
    if (launch.user && earlier < launches.size()) {
      ++repeats[earlier];
      continue;
    }
    launches.push_back(launch);
    repeats.push_back(1);
  }
  for (Launch& launch : launches) {
    const bool is_assumed = launch.local.empty();
    if (is_assumed) launch.local = assumed_group(launch, model, workspace.device(), programs);
    KernelCounts& kernel = explanation.kernels.emplace_back(shape_of(launch, variant));
    kernel.is_group_assumed = is_assumed;
    job.launches.push_back({budget_for(kernel, launches.size())});
  }
  run(job, variant, launches, workspace, programs);

  for (std::size_t index = 0; index < launches.size(); ++index) {
    const Simulation& simulation = job.launches[index];
    KernelCounts& kernel = explanation.kernels[index];
    kernel.repeats = repeats[index];
    kernel.groups_run = simulation.groups_run;
    kernel.cut_short = simulation.cut_short;
    const double scale = static_cast<double>(kernel.groups) / static_cast<double>(kernel.groups_run);
    for (const auto& [place, counts] : simulation.lines) {
      kernel.lines[shown(place)].add(counts, scale);
      kernel.total.add(counts, scale);
      read_source(place, launches[index], programs, explanation);
    }
  }
  return explanation;
}

}  // namespace clwhy
