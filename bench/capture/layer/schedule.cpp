#include "capture/layer/schedule.hpp"

#include "capture/layer/spans.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

// Periods double, or quadruple for more data than this.
constexpr std::uint64_t kLittleData = 16 << 20;

// Until so many launches have a time, any of them might be one that returns early.
constexpr std::uint64_t kLaunchesToJudge = 16;
constexpr std::uint64_t kMostInFlight = 64;

// Costs are estimates in nanoseconds: one for each byte, and these.
constexpr std::uint64_t kPeriodCost = 200'000;
constexpr std::uint64_t kSearchCost = 1'000'000;

// It grows by a share of the time that has passed.
struct Budget {
  std::uint64_t allowance;
  double share;

  [[nodiscard]] bool allows(std::uint64_t spent) const {
    const std::uint64_t elapsed = run_time();
    return static_cast<double>(spent) <=
           static_cast<double>(allowance) + share * static_cast<double>(elapsed);
  }
};

constexpr Budget kForPeriods{2'000'000'000, 0.04};  // of all shapes together
constexpr Budget kForSearch{200'000'000, 0.01};     // of one shape
constexpr Budget kForPredictedSearch{400'000'000, 0.04};

}  // namespace

// Work often comes at every n-th launch.
bool Schedule::is_predicted() const {
  const std::uint64_t gap = shape_->working_gap;
  return gap > 1 && (launch_ - shape_->last_working) % gap == 0;
}

bool Schedule::is_search_due() const {
  if (period_ == 0) return false;
  if (shape_->kept_period == period_ && shape_->is_working(shape_->kept_nanoseconds)) return false;
  // A program that runs ahead of the device gets enough takes at once for one of them to do the work.
  const std::uint64_t in_flight = shape_->takes_in_flight;
  const bool needs_another =
      shape_->timed_launches < kLaunchesToJudge
          ? launch_ < period_ + kLaunchesToJudge
          : in_flight + 1 < std::clamp<std::uint64_t>(2 * shape_->working_gap, 2, kMostInFlight);
  const bool predicts = is_predicted() && in_flight < kMostInFlight;
  return (predicts || needs_another) &&
         (predicts ? kForPredictedSearch : kForSearch).allows(shape_->search_cost);
}

Purpose Schedule::claim() {
  std::uint64_t due = shape_->next_period;
  if (launch_ >= due && shape_->next_period.compare_exchange_strong(due, 2 * launch_)) {
    shape_->period = period_ = launch_;
    return purpose_ = Purpose::first_of_period;
  }
  period_ = shape_->period;
  return purpose_ = is_search_due() ? Purpose::search : Purpose::none;
}

bool Schedule::begin(std::uint64_t bytes) {
  if (purpose_ == Purpose::search) {
    shape_->search_cost += kSearchCost + bytes;
  } else {
    // The second launch is the first that can have data other than the initial values.
    const bool is_needed = shape_->kept_period < 2 && shape_->takes_in_flight < 2;
    if (!is_needed && !kForPeriods.allows(board().saving_cost)) return false;
    if (!is_needed) board().saving_cost += kPeriodCost + bytes;
    if (launch_ > 1 && bytes > kLittleData) shape_->next_period = 4 * launch_;
  }
  ++shape_->takes_in_flight;
  return true;
}

void Schedule::postpone() {
  if (purpose_ == Purpose::search) {
    shape_->search_cost += kSearchCost;
    return;
  }
  shape_->period = 0;
  shape_->next_period = launch_ + 1 + launch_ / 4;
}

void Schedule::abandon_period() {
  std::uint64_t own = period_;
  shape_->period.compare_exchange_strong(own, 0);
}

bool Schedule::is_worth_keeping(std::uint64_t nanoseconds) const {
  if (purpose_ == Purpose::first_of_period || shape_->kept_period < period_) return true;
  const std::uint64_t kept = shape_->kept_nanoseconds;
  return shape_->is_working(nanoseconds) &&
         (!shape_->is_working(kept) || nanoseconds > Shape::kMuchShorter * kept);
}

void Schedule::note_kept(std::uint64_t nanoseconds) {
  if (period_ < shape_->kept_period) return;
  shape_->kept_nanoseconds = nanoseconds;
  shape_->kept_period = period_;
}

void Schedule::end() { --shape_->takes_in_flight; }

}  // namespace clwhy::capture
