// A thread of the layer's own, for all that can wait for the device, the disk or a callback. The program's
// threads wait for it only inside calls that block anyway, and only while it makes progress.
#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <functional>
#include <mutex>

namespace clwhy::capture {

class Background {
 public:
  using Clock = std::chrono::steady_clock;

  // Does what can be done now, and returns whether more is to come.
  using Round = std::function<bool(bool is_awaited)>;

  Background(Round round, Clock::duration patience) : round_(std::move(round)), patience_(patience) {}

  // Rounds follow every few milliseconds, until one has nothing left.
  void note_work();

  void note_progress() { ++progress_; }

  // Waits for a whole round, unless the thread makes no progress for as long as the patience lasts.
  void catch_up();

  // The same, but not so often that a program which waits all the time is slowed.
  void catch_up_now_and_then();

  // After a last round, the thread stays out of the driver, which is about to be torn down.
  void stop();

  [[nodiscard]] bool is_stopped() const { return is_stopped_; }

 private:
  void run();

  Round round_;
  Clock::duration patience_;
  std::atomic<std::uint64_t> progress_ = 1;
  std::atomic<bool> is_stopped_ = false;
  std::atomic<Clock::time_point> caught_up_at_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_running_ = false;
  bool has_new_work_ = false;
  std::uint64_t rounds_begun_ = 0;
  std::uint64_t rounds_ended_ = 0;
  std::uint64_t round_awaited_ = 0;
  std::uint64_t stalled_at_ = 0;  // the progress at which someone last gave up
};

// The one object of a class that owns a Background. It is stopped at exit, ahead of the driver's own
// handlers. A forked child has neither the thread nor the commands, so it starts with a new one.
template <class Owner>
Owner& of_this_process() {
  static std::atomic<Owner*> current = [] {
    pthread_atfork(nullptr, nullptr, [] { current = new Owner; });
    std::atexit([] { current.load()->stop(); });
    return new Owner;
  }();
  return *current;
}

}  // namespace clwhy::capture
