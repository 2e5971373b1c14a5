// The worker's side of the lab: one case in memory, and launches that are run on its buffers.
#pragma once

#include "diagnose/why/lab/other_data.hpp"
#include "measure/clock.hpp"
#include "run/execution.hpp"
#include "run/programs.hpp"

namespace clwhy::why {

using Launches = std::vector<Launch>;
using Samples = std::vector<double>;

// At least `least` of each, and up to `most` while they take less than `seconds`.
struct Sampling {
  std::size_t least = 0;
  std::size_t most = 0;
  double seconds = 0;
  bool gives_up = false;  // early, where the last column is clearly the slowest or no time varies
};

// A case that takes so long runs whole as seldom as possible.
constexpr double kSlowCaseSeconds = 1;

struct Baseline {
  Samples seconds;
  std::vector<Samples> by_launch;  // a few runs, each with the time of every launch
  Clock clock = Clock::events;
  std::string unverifiable;                // why no rewrite can be checked against it
  std::string wrong;                       // why it does not verify, under --time_wrong
  std::set<std::string> constant_buffers;  // those that start with one value throughout
  std::optional<Drift> drift;
};

class Bench {
 public:
  // Verifies the case. Throws Unsupported or a Failure.
  Bench(const Case& variant, Programs& programs, Clocks clocks, bool times_wrong);

  Baseline baseline();

  // What is wrong with the outputs of these launches, or nothing.
  std::string wrongness(const Launches& launches);

  // How the second launches' outputs differ from the first's on other data in these buffers, or nothing.
  std::string disagreement(const Launches& original, const Launches& changed, const DataTrial& trial);

  // Whether the changed launches come as close to the precise ones as the original does.
  bool is_as_accurate(const Launches& original, const Launches& changed, const Launches& precise);

  // In turns.
  std::vector<Samples> time(const std::vector<Launches>& columns, const Sampling& sampling);

  // What the launches write to a zeroed buffer of so many words.
  std::vector<std::uint8_t> log_of(const Launches& launches, std::size_t words);

 private:
  void hold(const Case& variant);
  void restore_inputs();
  bool hold_as_own_control(const Case& variant);
  std::unique_ptr<Execution> start(const Case& variant, const Launches& launches);

  Case variant_;
  Programs& programs_;
  Clocks clocks_;
  std::optional<Workspace> workspace_;
  std::string unverifiable_;
  std::string wrong_;
  KeptOutputs kept_;
};

}  // namespace clwhy::why
