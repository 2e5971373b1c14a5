#include "capture/layer/checks.hpp"

#include <list>

#include "capture/layer/background.hpp"
#include "capture/layer/events.hpp"
#include "capture/layer/objects.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

constexpr std::uint64_t kMostCheckBytes = 4ULL << 30;  // in flight, unless one check needs more
constexpr double kDeviceShareForChecks = 0.75;
constexpr std::chrono::seconds kCheckPatience{10};
constexpr int kRoundsBeforeCheckFlush = 5;

void count_outcome(const PendingCheck& pending, const std::optional<MismatchRecord>& mismatch) {
  const Substitute& substitute = pending.check.substitute();
  TrialTally& tally = substitute.tally();
  if (mismatch && ++tally.mismatches == 1)
    write_record(mismatch_file(spool(), substitute.index()), *mismatch);
  if (pending.set != nullptr && ++pending.set->checked == 1) ++tally.sets_checked;
  tally.last_checked = std::max(tally.last_checked.load(), pending.check.launch());
  ++tally.checked;
}

class Checker {
 public:
  [[nodiscard]] bool has_room_for(const Check& check) const {
    const std::uint64_t bytes = bytes_in_flight_ + check.bytes();
    return !background_.is_stopped() && (in_flight_ == 0 || bytes <= kMostCheckBytes) &&
           static_cast<double>(bytes_of_memories() + bytes) <=
               kDeviceShareForChecks * static_cast<double>(check.device_bytes());
  }

  void add(PendingCheck pending) {
    if (pending.original) delay_until(pending.original.get(), pending.check.last_command());
    ++in_flight_;
    bytes_in_flight_ += pending.check.bytes();
    {
      const std::lock_guard lock(arriving_);
      arrived_.emplace_back(std::move(pending), 0);
    }
    background_.note_work();
  }

  void await() {
    if (in_flight_ > 0 && !background_.is_stopped()) background_.catch_up();
  }

  void stop() { background_.stop(); }

 private:
  using Entries = std::list<std::pair<PendingCheck, int>>;  // with the rounds that each has been through

  bool compare_ended() {
    {
      const std::lock_guard lock(arriving_);
      running_.splice(running_.end(), arrived_);
    }
    for (auto entry = running_.begin(); entry != running_.end(); background_.note_progress()) {
      auto& [pending, rounds] = *entry;
      const Check& check = pending.check;
      if (status_of(check.last_command().get()) > CL_COMPLETE) {
        if (++rounds == kRoundsBeforeCheckFlush && !background_.is_stopped()) check.flush();
        ++entry;
        continue;
      }
      if (pending.original) end_delay(pending.original.get());
      try {
        if (pending.original) count_outcome(pending, check.compare([&] { background_.note_progress(); }));
      } catch (const std::exception& reason) {
        check.substitute().tally().unchecked_reason.set(reason.what());
      }
      const std::uint64_t bytes = check.bytes();
      entry = running_.erase(entry);
      bytes_in_flight_ -= bytes;
      --in_flight_;
    }
    return !running_.empty();
  }

  std::atomic<std::uint64_t> in_flight_ = 0;
  std::atomic<std::uint64_t> bytes_in_flight_ = 0;
  std::mutex arriving_;
  Entries arrived_;
  Entries running_;  // only the thread uses these
  Background background_{[this](bool /*is_awaited*/) { return compare_ended(); }, kCheckPatience};
};

}  // namespace

bool has_room_for(const Check& check) { return of_this_process<Checker>().has_room_for(check); }

void compare_when_ended(PendingCheck pending) {
  if (pending.check.last_command()) of_this_process<Checker>().add(std::move(pending));
}

void await_checks() { of_this_process<Checker>().await(); }

}  // namespace clwhy::capture
