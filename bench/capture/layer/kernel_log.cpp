#include "capture/layer/kernel_log.hpp"

#include <numeric>
#include <regex>

#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

// Past these, only a much larger launch gets a shape of its own. All the others share one.
constexpr std::size_t kFewShapes = 8;
constexpr std::size_t kMostGroups = 256;

// Twice as many as get an experiment.
constexpr std::size_t kHotKernels = 10;
constexpr std::uint64_t kSmallShare = 20;  // one part in so many

struct Logs {
  std::mutex mutex;
  std::unordered_map<std::string, KernelLog> by_name;
};

struct Filter {
  const char* given = std::getenv(kFilterVariable);
  bool is_given = given != nullptr && *given != '\0';
  std::regex pattern{is_given ? given : ".", std::regex::extended};
};

}  // namespace

KernelLog& KernelLog::named(const std::string& name) {
  Logs& logs = lasting<Logs>();
  const std::lock_guard lock(logs.mutex);
  return logs.by_name.try_emplace(name, name).first->second;
}

KernelLog::KernelLog(const std::string& name)
    : key_(std::hash<std::string>{}(name) | 1),
      shared_(board().kernels.at(key_)),
      is_wanted_(shared_ != nullptr && std::regex_search(name, lasting<Filter>().pattern)) {
  if (shared_ != nullptr) shared_->name.set(name);
  if (shared_ == nullptr) shared_ = &board().other_kernels;
}

// A driver can compile a kernel again for each size of group.
bool KernelLog::is_first_of(std::uint64_t program_and_group) {
  const std::lock_guard lock(mutex_);
  return groups_.size() < kMostGroups && groups_.insert(program_and_group).second;
}

std::uint64_t KernelLog::shape_key_for(std::uint64_t key, const LaunchRecord& launch, bool& is_much_larger) {
  mix(key, launch.global);
  key |= 1;
  const std::lock_guard lock(mutex_);
  if (shape_keys_.contains(key)) return key;
  const std::uint64_t items =
      std::reduce(launch.global.begin(), launch.global.end(), std::uint64_t{1}, std::multiplies<>());
  is_much_larger = items > 0 && items >= 2 * shared_->most_items;
  if (shape_keys_.size() >= kFewShapes && !is_much_larger) return key_;
  shared_->most_items = std::max(shared_->most_items.load(), items);
  shape_keys_.insert(key);
  return key;
}

// Whether, by the times so far, it will get no experiment.
bool KernelLog::is_cold(const Shape& shape) const {
  const std::uint64_t own = shared_->tally.nanoseconds;
  if (shape.timed_launches < 2) return false;
  if (kSmallShare * shape.nanoseconds < own) return true;
  std::size_t hotter = 0;
  board().kernels.for_each(
      [&](std::uint64_t /*key*/, const KernelTally& other) { hotter += other.tally.nanoseconds > own; });
  return hotter >= kHotKernels && !lasting<Filter>().is_given;
}

void KernelLog::prepare(Plan& plan, cl_command_queue queue, cl_kernel kernel, LaunchRecord launch,
                        std::span<const cl_event> awaited) {
  plan.timed.tally = &shared_->tally;
  plan.timed.kernel = key_;
  std::uint64_t program_and_group = key_;
  kernels().with(kernel, [&](const KernelState& state) { mix(program_and_group, state.program); });
  mix(program_and_group, launch.local.empty() ? launch.global : launch.local);
  plan.timed.is_first_launch = is_first_of(program_and_group);
  if (!is_wanted_) return;
  bool is_much_larger = false;
  const std::uint64_t key = shape_key_for(program_and_group, launch, is_much_larger);
  Shape* shape = plan.timed.shape = board().shapes.at(key);
  if (shape == nullptr) return;
  shape->kernel = key_;
  Schedule schedule(*shape, launch.number = plan.timed.launch = ++shape->launches);
  if (schedule.claim() == Purpose::none) return;
  if (shape->kept_period > 0 && is_cold(*shape)) {
    schedule.postpone();
    return;
  }
  try {
    PendingTake take{key, schedule, Snapshot(queue, kernels().find(kernel).value(), std::move(launch)),
                     is_much_larger};
    const bool has_room = has_room_for(take);
    if (!has_room) shape->reason.set("the device had no room for copies of its data");
    if (!has_room || !take.schedule.begin(take.snapshot.bytes())) {
      schedule.postpone();
      return;
    }
    plan.take.emplace(std::move(take)).snapshot.copy_before(awaited);
  } catch (const std::runtime_error& reason) {
    if (plan.take) plan.take->has_failed = true;
    shape->reason.set(reason.what());
    schedule.abandon_period();
  }
}

}  // namespace clwhy::capture
