#include "clock.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <new>

namespace clwhy::mock {
namespace {

using std::chrono::nanoseconds;
using Counter = std::atomic<std::int64_t>;

// A process that reads the clock again and again, with no launch between, is timing code on the host or
// waiting. Its own time then moves on, so that its loop ends.
constexpr int kReadingsPerLaunch = 32;
constexpr nanoseconds kIdleStep = std::chrono::milliseconds(1);

std::atomic<int> idle_readings = 0;
std::atomic<std::int64_t> idle_steps = 0;

// It starts past the epoch, which stands for "never" in the watchdog.
Counter* const made_up =
    new (mmap(nullptr, sizeof(Counter), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
        Counter(1'000'000'000);

nanoseconds now() {
  if (made_up != nullptr && is_time_made_up()) {  // it is null while other libraries start
    if (++idle_readings > kReadingsPerLaunch) ++idle_steps;
    return nanoseconds(++*made_up) + idle_steps.load() * kIdleStep;
  }
  timespec real{};
  clock_gettime(CLOCK_MONOTONIC, &real);
  return std::chrono::seconds(real.tv_sec) + nanoseconds(real.tv_nsec);
}

}  // namespace

bool is_time_made_up() { return std::getenv("MOCK_CLOCK") != nullptr; }

nanoseconds pass(nanoseconds span) {
  idle_readings = 0;
  return nanoseconds(made_up->fetch_add(span.count()));
}

}  // namespace clwhy::mock

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  return time_point(clwhy::mock::now());
}
