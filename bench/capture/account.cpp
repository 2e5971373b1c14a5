#include "capture/account.hpp"

#include <numeric>

namespace clwhy::capture {
namespace {

constexpr double kShareOfRun = 0.02;
constexpr double kShareOfWork = 0.1;

double from_nanoseconds(std::uint64_t nanoseconds) { return 1e-9 * static_cast<double>(nanoseconds); }

// Null for capture's own time.
double Seconds::*owner_of(Activities activities) {
  if (activities % bit_of(Activity::first_launch) == 0) return &Seconds::host;
  const auto first = static_cast<Activity>(std::countr_zero(activities));
  const bool is_held_up = first == Activity::host_transfer || first >= Activity::launch;
  if (is_held_up && (activities & bit_of(Activity::first_launch)) != 0) return &Seconds::first_launches;
  if (is_held_up && (activities & bit_of(Activity::background)) != 0) return nullptr;
  constexpr std::array<double Seconds::*, 9> kOwners{
      &Seconds::kernels, &Seconds::transfers,   nullptr,
      &Seconds::builds,  &Seconds::allocations, &Seconds::transfers,
      &Seconds::setup,   &Seconds::launches,    &Seconds::waits};
  return kOwners.at(static_cast<std::size_t>(first));
}

Seconds seconds_between(const Timeline& timeline, std::uint64_t begin, std::uint64_t end) {
  Seconds seconds;
  timeline.for_each(begin, end, [&](Activities activities, std::uint64_t nanoseconds) {
    if (const auto owner = owner_of(activities)) seconds.*owner += from_nanoseconds(nanoseconds);
  });
  return seconds;
}

Moved moved_in(const Amount& amount) {
  return {amount.calls, amount.bytes, from_nanoseconds(amount.nanoseconds)};
}

}  // namespace

Moved Account::all_routes() const { return std::accumulate(routes.begin(), routes.end(), Moved{}); }

std::size_t Account::all_round_trips() const { return std::reduce(round_trips.begin(), round_trips.end()); }

double Account::work_seconds() const {
  double rebuilding = 0;
  for (const RebuiltSource& source : rebuilt) rebuilding += source.repeat_seconds;
  return seconds.wall() - seconds.setup - seconds.first_launches - std::max(seconds.builds - rebuilding, 0.0);
}

bool Account::matters(double at_stake) const {
  return at_stake > kShareOfRun * seconds.wall() && at_stake > kShareOfWork * work_seconds();
}

void Account::leave_out(double driver_seconds, double in_kernels) {
  const double idle = seconds.launches + seconds.waits;
  const double from_idle = std::min(driver_seconds, idle);
  const double from_kernels = std::min({driver_seconds - from_idle, in_kernels, seconds.kernels});
  const double idle_kept = idle > 0 ? 1 - from_idle / idle : 1;
  const double kernels_kept = seconds.kernels > 0 ? 1 - from_kernels / seconds.kernels : 1;
  for (Seconds* part : {&seconds, &in_loop}) {
    part->launches *= idle_kept;
    part->waits *= idle_kept;
    part->kernels *= kernels_kept;
  }
  estimated_driver_seconds = from_idle + from_kernels;
}

Account read_account(const Board& board, double kernel_seconds) {
  Account account{seconds_between(board.timeline, 0, board.last_call),
                  seconds_between(board.timeline, board.first_round_trip, board.last_round_trip)};
  board.timeline.for_each(0, board.last_call, [&](Activities activities, std::uint64_t nanoseconds) {
    if (owner_of(activities) == nullptr) account.capture_seconds += from_nanoseconds(nanoseconds);
  });
  // The release of its last buffer can take a whole context down with it.
  const double teardown = seconds_between(board.timeline, board.last_command, board.last_call).allocations;
  account.seconds.allocations = std::max(account.seconds.allocations - teardown, 0.0);
  account.seconds.setup += teardown;

  // The kernels' times are exact, so the instants only have to tell how far they overlap.
  double& busy = account.seconds.kernels;
  const double wall = account.seconds.wall();
  const double marked = from_nanoseconds(board.kernel_marks);
  busy = std::min(marked > 0 ? kernel_seconds * busy / marked : kernel_seconds, wall);

  std::ranges::transform(board.routes, account.routes.begin(), moved_in);
  account.repeated_uploads = moved_in(board.repeated_uploads);
  account.allocations = moved_in(board.allocations);
  account.reallocations = moved_in(board.reallocations);
  std::ranges::copy(board.round_trips, account.round_trips.begin());
  board.sources.for_each([&](std::uint64_t /*key*/, const SourceTally& source) {
    if (source.builds > 1)
      account.rebuilt.push_back({source.kernel.get(), source.builds, source.repeats,
                                 from_nanoseconds(source.repeat_nanoseconds),
                                 from_nanoseconds(source.variant_nanoseconds)});
  });
  return account;
}

}  // namespace clwhy::capture
