#include "capture/layer/saver.hpp"

#include <list>

#include "capture/layer/background.hpp"
#include "capture/layer/events.hpp"
#include "capture/layer/objects.hpp"
#include "capture/layer/spool_files.hpp"
#include "capture/layer/timing.hpp"
#include "capture/takes.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMiB = 1 << 20;
constexpr std::uint64_t kLimitsInFlight = 2;
constexpr std::uint64_t kSearchBytesInFlight = 256 * kMiB;
constexpr std::uint64_t kMostSearchesInFlight = 1024;
constexpr double kShareOfDevice = 0.75;  // for the program's memory and the copies together

constexpr std::chrono::seconds kPatience{2};
constexpr int kRoundsBeforeFlush = 5;

// After so many waits, the takes that are left are held up, and need not be asked about each time.
constexpr int kEagerWaits = 16;

std::uint64_t limit_mib() {
  static const std::uint64_t limit = std::stoull(std::getenv(kLimitVariable));
  return limit;
}

void require_room_on_disk(const PendingTake& take) {
  const std::uint64_t bytes = take.snapshot.bytes();
  if (bytes > limit_mib() * kMiB) {
    throw std::runtime_error("its data is " + std::to_string((bytes + kMiB - 1) / kMiB) +
                             " MiB, and --capture_limit is " + std::to_string(limit_mib()) + " MiB");
  }
  const std::uint64_t limits = take.may_use_all_room ? kLimitsInAll : kLimitsInAll / 2;
  if (board().saved_bytes + bytes > limits * limit_mib() * kMiB) {
    throw std::runtime_error("other launches had used up the room for data, " + std::to_string(kLimitsInAll) +
                             " times --capture_limit. Name it with --capture_filter");
  }
  require_file_size(take.snapshot.largest_file_bytes());
  require_disk_space(2 * bytes);
}

void remove_take(const Take& take) {
  if (!fs::remove(take.folder / "launch")) return;  // another process has
  for (const MemoryRecord& memory : take.record.memories) board().saved_bytes -= memory.bytes;
  fs::remove_all(take.folder);
}

// A launch that finds its results already there cannot tell a right kernel from one that does nothing. An
// earlier take with the same outcome can, so it stands in for the last one.
void merge_repeat(std::vector<Take>& takes) {
  const LaunchRecord& last = takes.back().record;
  const auto same =
      std::ranges::find(takes, last.outcome, [](const Take& take) { return take.record.outcome; });
  if (last.changes_memory() || !same->record.changes_memory()) return;
  if (Shape::kMuchShorter * last.nanoseconds <
      Shape::warm_time(same->record.number, same->record.nanoseconds))
    return;
  same->record.number = last.number;
  same->record.nanoseconds = last.nanoseconds;
  write_record(same->folder / "launch", same->record);
  remove_take(takes.back());
  takes.pop_back();
  std::rotate(same, same + 1, takes.end());
}

// Keeps the best for a run that ends now, the best for one that goes on, and the latest.
void prune(const fs::path& folder, const Shape& shape) {
  std::vector<Take> takes = takes_in(folder);
  if (takes.size() < 2) return;
  merge_repeat(takes);
  const std::array kept{&best_take(takes, shape, shape.launches),
                        &best_take(takes, shape, 4 * shape.launches), &std::as_const(takes).back()};
  for (const Take& take : takes) {
    if (std::ranges::count(kept, &take) == 0) remove_take(take);
  }
}

class Saver {
 public:
  [[nodiscard]] bool has_room_for(const PendingTake& take) const {
    const std::uint64_t bytes = bytes_in_flight_ + take.snapshot.bytes();
    const bool is_search = take.schedule.purpose() == Purpose::search;
    if (background_.is_stopped() || (is_search && in_flight_ >= kMostSearchesInFlight)) return false;
    const std::uint64_t limits = take.may_use_all_room ? kLimitsInAll : kLimitsInFlight;
    if (in_flight_ > 0 && bytes > (is_search ? kSearchBytesInFlight : limits * limit_mib() * kMiB))
      return false;
    return static_cast<double>(bytes_of_memories() + 2 * bytes) <=
           kShareOfDevice * static_cast<double>(take.snapshot.device_bytes());
  }

  void add(PendingTake take) {
    std::list<Entry> one;
    const PendingTake& added = one.emplace_back(std::move(take)).take;
    if (one.back().is_delayed()) delay_until(added.launched.get(), added.snapshot.last_copy());
    ++in_flight_;
    bytes_in_flight_ += added.snapshot.bytes();
    waits_since_added_ = 0;
    {
      const std::lock_guard lock(arriving_);
      arrived_.splice(arrived_.end(), one);
    }
    background_.note_work();
  }

  void await() {
    if (in_flight_ == 0 || background_.is_stopped()) return;
    ++waits_since_added_ <= kEagerWaits ? background_.catch_up() : background_.catch_up_now_and_then();
  }

  void stop() { background_.stop(); }

 private:
  struct Entry {
    explicit Entry(PendingTake pending) : take(std::move(pending)) {}

    [[nodiscard]] bool is_delayed() const { return take.snapshot.has_copy_after(); }

    [[nodiscard]] bool has_ended() const {
      return std::ranges::none_of(
          std::array{take.snapshot.last_copy().get(), take.launched.get()},
          [](cl_event event) { return event != nullptr && status_of(event) > CL_COMPLETE; });
    }

    PendingTake take;
    int rounds = 0;
  };

  bool save_ended() {
    {
      const std::lock_guard lock(arriving_);
      running_.splice(running_.end(), arrived_);
    }
    for (auto entry = running_.begin(); entry != running_.end(); background_.note_progress()) {
      PendingTake& take = entry->take;
      if (!entry->has_ended()) {
        // A driver that has submitted the launch on its own may still be holding the copies back.
        if (++entry->rounds == kRoundsBeforeFlush && !background_.is_stopped()) take.snapshot.flush();
        ++entry;
        continue;
      }
      if (entry->is_delayed()) end_delay(take.launched.get());
      try {
        if (!take.has_failed) save(take);
      } catch (const std::exception& reason) {
        take.schedule.shape().reason.set(reason.what());
        take.schedule.abandon_period();
      }
      take.schedule.end();
      const std::uint64_t bytes = take.snapshot.bytes();
      entry = running_.erase(entry);
      bytes_in_flight_ -= bytes;
      --in_flight_;
    }
    return !running_.empty();
  }

  void save(PendingTake& take) {
    if (status_of(take.launched.get()) < 0) throw std::runtime_error("the launch failed on the device");
    if (const Event& copy = take.snapshot.last_copy(); copy && status_of(copy.get()) < 0)
      throw std::runtime_error("copying its data failed on the device");
    collect_times(false);  // the take is judged against the launches around it
    const std::uint64_t nanoseconds = nanoseconds_of(take.launched.get()).value_or(0);
    if (!take.schedule.is_worth_keeping(nanoseconds)) return;
    require_room_on_disk(take);
    const fs::path shape_folder = takes_folder(spool(), take.shape_key);
    const fs::path folder = shape_folder / std::to_string(take.schedule.launch());
    try {
      make_folder(shape_folder);
      make_folder(folder);
      LaunchRecord record = take.snapshot.write_data(folder, [&] { background_.note_progress(); });
      record.nanoseconds = nanoseconds;
      write_record(folder / "launch", record);
    } catch (const std::exception&) {
      fs::remove_all(folder);
      throw;
    }
    board().saved_bytes += take.snapshot.bytes();
    take.schedule.note_kept(nanoseconds);
    prune(shape_folder, take.schedule.shape());
  }

  std::atomic<std::uint64_t> in_flight_ = 0;
  std::atomic<std::uint64_t> bytes_in_flight_ = 0;
  std::atomic<std::uint64_t> waits_since_added_ = 0;
  std::mutex arriving_;
  std::list<Entry> arrived_;
  std::list<Entry> running_;  // only the thread uses these
  Background background_{[this](bool /*is_awaited*/) { return save_ended(); }, kPatience};
};

}  // namespace

bool has_room_for(const PendingTake& take) {
  require_room_on_disk(take);
  return of_this_process<Saver>().has_room_for(take);
}

void save_when_ended(PendingTake take) { of_this_process<Saver>().add(std::move(take)); }

void await_saving() { of_this_process<Saver>().await(); }

}  // namespace clwhy::capture
