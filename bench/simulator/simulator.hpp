// Runs this program's cases under Oclgrind.
#pragma once

#include <sstream>

#include "options.hpp"

namespace clwhy {

// Starts the program again, in place of this process, under Oclgrind with these flags. There the same call
// returns the simulator's device. `purpose` is the flag to blame if Oclgrind is missing.
FoundDevice enter_simulator(const Options& options, const std::string& purpose,
                            std::vector<std::string> oclgrind_flags);

// Prints at once, so that a crash or a time-out loses nothing.
void say(const std::string& text);

// While it lives, `listener` gets each of Oclgrind's messages as it is made, one at a time.
class SimulatorLog : private std::stringbuf {
 public:
  explicit SimulatorLog(std::function<void(const std::string&)> listener);
  SimulatorLog(const SimulatorLog&) = delete;
  SimulatorLog& operator=(const SimulatorLog&) = delete;
  ~SimulatorLog() override;

 private:
  int sync() override;

  std::function<void(const std::string&)> listener_;
  std::streambuf* before_;
};

}  // namespace clwhy
