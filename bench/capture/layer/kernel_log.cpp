#include "capture/layer/kernel_log.hpp"

#include <numeric>
#include <regex>

#include "capture/layer/objects.hpp"
#include "capture/layer/spool_files.hpp"
#include "capture/layer/user_events.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestName = 200;
constexpr std::size_t kFewShapes = 8;
constexpr std::uint64_t kTakesForValues = 2;
constexpr std::uint64_t kMostTakes = 4;
constexpr std::uint64_t kMuchLonger = 3;
constexpr std::uint64_t kNoiseNanoseconds = 50'000;
constexpr std::uint64_t kMiB = 1 << 20;
constexpr std::uint64_t kDiskLeftFree = 256 * kMiB;

struct Logs {
  std::mutex mutex;
  std::unordered_map<std::string, KernelLog> by_name;
};

struct Settings {
  static std::string variable(const char* name, const char* otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : otherwise;
  }

  std::regex filter{variable(kFilterVariable, "."), std::regex::extended};
  std::uint64_t limit_mib = std::stoull(variable(kLimitVariable, "0"));
  Tally& saved = tally_at(spool() / "saved");
};

fs::path folder_of(const std::string& name) { return spool() / "kernels" / name.substr(0, kLongestName); }

template <class T>
void mix(std::size_t& hash, const T& values) {
  const auto bytes = std::as_bytes(std::span(values));
  hash =
      hash * 31 + std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::size_t hash_of_values(const KernelState& state) {
  std::size_t hash = 0;
  for (const GivenArgument& argument : state.arguments) {
    if (memory_in(argument.record.bytes) == nullptr) mix(hash, argument.record.bytes);
  }
  return hash;
}

void raise_to(Tally::Counter& counter, std::uint64_t value) { counter = std::max(counter.load(), value); }

}  // namespace

KernelLog& KernelLog::named(const std::string& name) {
  Logs& logs = lasting<Logs>();
  const std::lock_guard lock(logs.mutex);
  return logs.by_name.try_emplace(name, name).first->second;
}

KernelLog::KernelLog(const std::string& name)
    : tally(tally_at(folder_of(name) / "tally")),
      folder_(folder_of(name)),
      is_wanted_(std::regex_search(name, lasting<Settings>().filter)) {}

Tally* KernelLog::shape_for(std::size_t key, std::uint64_t items) {
  const std::lock_guard lock(mutex_);
  if (const auto found = shapes_.find(key); found != shapes_.end()) return found->second;
  if (shapes_.size() >= kFewShapes && items < 2 * tally.largest) return nullptr;
  if (shapes_.size() >= kFewShapes)
    raise_to(tally.largest, items);  // even if saving it fails, so that shapes stay few
  return shapes_[key] = &tally_at(folder_ / std::to_string(key) / "tally");
}

void KernelLog::require_room(std::uint64_t bytes, bool is_needed) const {
  const Settings& settings = lasting<Settings>();
  const std::uint64_t limit = settings.limit_mib * kMiB;
  if (bytes > limit) {
    throw std::runtime_error("its data is " + std::to_string((bytes + kMiB - 1) / kMiB) +
                             " MiB, and --capture_limit is " + std::to_string(settings.limit_mib) + " MiB");
  }
  if (settings.saved.bytes + bytes > (is_needed ? kLimitsInAll : 1) * limit) {
    throw std::runtime_error("other launches had used up the room for data, " + std::to_string(kLimitsInAll) +
                             " times --capture_limit. Name it with --capture_filter");
  }
  if (fs::space(folder_).available < 2 * bytes + kDiskLeftFree)
    throw std::runtime_error("the disk has no room for its data");
  settings.saved.bytes += bytes;
}

void KernelLog::note_reason(const std::string& reason) const { write_file(folder_ / "reason", reason); }

KernelLog::Plan KernelLog::prepare(cl_command_queue queue, cl_kernel kernel, const LaunchRecord& sizes,
                                   std::span<const cl_event> awaited) {
  if (!is_wanted_) return {};
  std::size_t key = 0;
  kernels().with(kernel, [&](const KernelState& state) { mix(key, state.program); });
  mix(key, sizes.global);
  mix(key, sizes.local);
  const std::uint64_t items =
      std::reduce(sizes.global.begin(), sizes.global.end(), std::uint64_t{1}, std::multiplies<>());
  Plan plan{shape_for(key, items)};
  if (plan.shape == nullptr) return plan;

  Tally& shape = *plan.shape;
  std::uint64_t take = shape.takes;
  std::size_t values = 0;
  if (take < kTakesForValues)
    kernels().with(kernel, [&](const KernelState& state) { values = hash_of_values(state); });
  const bool is_due =
      take == 0 || (take < kTakesForValues && values != shape.values) ||
      (take < kMostTakes && shape.last_nanoseconds > kMuchLonger * shape.largest + kNoiseNanoseconds);
  if (!is_due) return plan;
  if (must_not_wait()) {
    if (!has_had_to_pass_.test_and_set())
      note_reason(
          "it was launched only from a callback or while a user event was unset, where waiting to save it "
          "could hang the program");
    return plan;
  }
  if (!shape.takes.compare_exchange_strong(take, take + 1)) return plan;  // another thread or process has it
  shape.values = values;
  try {
    plan.snapshot.emplace(queue, kernels().find(kernel).value(), sizes);
    require_room(plan.snapshot->bytes(), take == 0 && items >= 2 * tally.largest);
    plan.snapshot->save_before(folder_ / std::to_string(key) / std::to_string(take), awaited);
    raise_to(tally.largest, items);
  } catch (const std::runtime_error& reason) {
    plan.snapshot.reset();
    note_reason(reason.what());
    write_file(folder_ / std::to_string(key) / "reason", reason.what());
  }
  return plan;
}

void KernelLog::finish(Plan& plan, cl_event launched) {
  try {
    if (plan.snapshot) raise_to(plan.shape->largest, plan.snapshot->save_after(launched));
  } catch (const std::runtime_error& reason) {
    note_reason(reason.what());
  }
}

}  // namespace clwhy::capture
