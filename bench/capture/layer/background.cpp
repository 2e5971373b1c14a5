#include "capture/layer/background.hpp"

#include <csignal>
#include <utility>

#include "capture/layer/layer.hpp"

namespace clwhy::capture {
namespace {

using namespace std::chrono_literals;

constexpr auto kPause = 10ms;
constexpr auto kNowAndThen = 2ms;

// The thread then ends, so that it keeps no process alive.
constexpr int kMostIdleRounds = 20;

}  // namespace

void Background::note_work() {
  const std::lock_guard lock(mutex_);
  has_new_work_ = true;
  if (is_running_ || is_stopped_) return;
  // The thread inherits this mask, so none of the program's signals goes to it.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto start = [](void* self) -> void* {
    static_cast<Background*>(self)->run();
    return nullptr;
  };
  pthread_t thread{};
  is_running_ = pthread_create(&thread, nullptr, start, this) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (is_running_) pthread_detach(thread);
}

void Background::run() {
  std::unique_lock lock(mutex_);
  for (int idle_rounds = 0;
       idle_rounds < kMostIdleRounds || has_new_work_ || round_awaited_ > rounds_begun_;) {
    const bool is_awaited = changed_.wait_for(lock, kPause, [&] { return round_awaited_ > rounds_begun_; });
    if (is_stopped_ && !is_awaited) break;
    bool is_busy = std::exchange(has_new_work_, false);
    ++rounds_begun_;
    lock.unlock();
    quietly([&] { is_busy |= round_(is_awaited); });
    note_progress();
    lock.lock();
    ++rounds_ended_;
    changed_.notify_all();
    idle_rounds = is_busy ? 0 : idle_rounds + 1;
  }
  is_running_ = false;
  changed_.notify_all();
}

void Background::catch_up() {
  std::unique_lock lock(mutex_);
  if (!is_running_) return;
  const std::uint64_t round = round_awaited_ = rounds_begun_ + 1;
  changed_.notify_all();
  while (progress_ != stalled_at_) {
    const std::uint64_t seen = progress_;
    if (changed_.wait_for(lock, patience_, [&] { return rounds_ended_ >= round || !is_running_; })) break;
    stalled_at_ = seen;
  }
  caught_up_at_ = Clock::now();
}

void Background::catch_up_now_and_then() {
  if (Clock::now() - caught_up_at_.load() > kNowAndThen) catch_up();
}

void Background::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopped_ = true;
    round_awaited_ = rounds_begun_ + 1;
    stalled_at_ = 0;
  }
  catch_up();
}

}  // namespace clwhy::capture
