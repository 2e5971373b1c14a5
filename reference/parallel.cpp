#include "reference/parallel.hpp"

#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <exception>
#include <memory>
#include <thread>
#include <unsupported/Eigen/CXX11/ThreadPool>

namespace clwhy::reference {
namespace {

struct Pool {
  pid_t process = getpid();
  // Spinning would take cores from the OpenCL kernel that is timed next.
  Eigen::ThreadPool threads{static_cast<int>(core_count() - 1), /*allow_spinning=*/false};
};

// A forked process inherits the pool without its threads. It can neither use nor join them, so it starts a
// pool of its own, and none is destroyed once published. A lock here could be inherited while held.
Eigen::ThreadPool& threads_of_this_process() {
  static std::atomic<Pool*> current = nullptr;
  Pool* pool = current;
  if (pool == nullptr || pool->process != getpid()) {
    auto fresh = std::make_unique<Pool>();
    if (current.compare_exchange_strong(pool, fresh.get())) pool = fresh.release();
  }
  return pool->threads;
}

// The caller takes pieces too, and waits for pieces, not for threads. So it finishes even when every thread
// is busy, as in a nested call, and a thread that arrives late finds nothing left.
class Job {
 public:
  Job(std::ptrdiff_t pieces, std::function<void(std::ptrdiff_t)> run_piece)
      : pieces_(pieces), run_piece_(std::move(run_piece)), finished_(static_cast<unsigned>(pieces)) {}

  void take_pieces() {
    for (std::ptrdiff_t index = next_++; index < pieces_; index = next_++) {
      try {
        if (!has_failed_) run_piece_(index);
      } catch (...) {
        if (!has_failed_.exchange(true)) error_ = std::current_exception();
      }
      finished_.Notify();
    }
  }

  void wait() {
    finished_.Wait();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::ptrdiff_t pieces_;
  std::function<void(std::ptrdiff_t)> run_piece_;
  Eigen::Barrier finished_;
  std::atomic<std::ptrdiff_t> next_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr error_;
};

}  // namespace

std::ptrdiff_t core_count() {
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(getpid(), sizeof(allowed), &allowed) == 0)
    return CPU_COUNT(&allowed);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

void in_parallel(std::ptrdiff_t count, std::ptrdiff_t piece,
                 const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& work) {
  const std::ptrdiff_t pieces = (count + piece - 1) / piece;
  const auto run_piece = [&](std::ptrdiff_t index) {
    work(index * piece, std::min(piece, count - index * piece));
  };
  if (pieces <= 1 || core_count() == 1) {
    for (std::ptrdiff_t index = 0; index < pieces; ++index) run_piece(index);
    return;
  }
  Eigen::ThreadPool& threads = threads_of_this_process();
  const auto job = std::make_shared<Job>(pieces, run_piece);
  try {
    for (int helper = 0; helper < std::min<std::ptrdiff_t>(threads.NumThreads(), pieces - 1); ++helper)
      threads.Schedule([job] { job->take_pieces(); });
  } catch (const std::bad_alloc&) {
    // Threads already at work refer to this frame, so the job goes on with those.
  }
  job->take_pieces();
  job->wait();
}

}  // namespace clwhy::reference
