// Runs launches on a case's buffers in a worker, so that one which crashes or hangs costs only that request.
#pragma once

#include "diagnose/why/lab/bench.hpp"
#include "run/worker.hpp"
#include "support/stopwatch.hpp"

namespace clwhy::why {

struct LabOptions {
  std::string device;
  std::filesystem::path kernel_dir;
  watchdog::Limits limits;
  bool times_wrong = false;
};

struct OutOfTime : Unsupported {
  OutOfTime() : Unsupported("the time ran out (--why_budget)") {}
};

// Requests throw OutOfTime, Unsupported or a Failure. They name a case by its index, and do what Bench does.
class Lab {
 public:
  Lab(LabOptions options, const std::vector<Case>& cases);

  // Call it before any request.
  void set_clocks(Clocks clocks) { clocks_ = clocks; }

  [[nodiscard]] KernelFiles files() const { return KernelFiles(options_.kernel_dir); }

  // From now. A request that is still running by then is stopped. If the limit is not strict, the runs of a
  // slow original that no diagnosis can do without do not count.
  void allow(double seconds, bool is_strict = true);
  [[nodiscard]] double seconds_left() const { return allowed_ + uncounted_ - clock_.seconds(); }

  [[nodiscard]] double share_left() const { return seconds_left() / allowed_; }

  // A rewrite may then take some multiple of this case's time, and no more.
  Baseline baseline(std::size_t index);

  std::string wrongness(std::size_t index, const Launches& launches);
  std::string disagreement(std::size_t index, const Launches& original, const Launches& changed,
                           const DataTrial& trial);
  bool is_as_accurate(std::size_t index, const Launches& original, const Launches& changed,
                      const Launches& precise);
  std::vector<Samples> time(std::size_t index, const std::vector<Launches>& columns,
                            const Sampling& sampling);
  std::vector<std::uint32_t> log_of(std::size_t index, const Launches& launches, std::size_t words);

  // A MacroProbe, with this launch's options.
  std::map<std::string, std::int64_t> macros(const std::set<std::string>& names, const Launch& launch);

 private:
  struct InWorker;

  Message ask(const Message& request, bool is_counted = true);
  Message ask_with_original(std::size_t index, const Message& request);
  Message serve(const Message& request);

  LabOptions options_;
  Clocks clocks_;
  const std::vector<Case>& cases_;
  std::shared_ptr<InWorker> in_worker_;  // only ever made there
  Worker worker_;
  Stopwatch clock_;
  double allowed_ = 0;
  double uncounted_ = 0;
  bool is_strict_ = true;
  std::map<std::size_t, double> case_seconds_;
};

}  // namespace clwhy::why
