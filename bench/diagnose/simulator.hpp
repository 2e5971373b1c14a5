// Runs this program's cases under Oclgrind.
#pragma once

#include <functional>
#include <sstream>
#include <vector>

#include "describe/device_info.hpp"

namespace clwhy {

constexpr const char* kSimulator = "oclgrind";  // as --device would name it

// Starts the program again, in place of this process, under Oclgrind with these flags. There the same call
// describes the simulator's device. `purpose` is the flag to blame if Oclgrind is missing.
DeviceInfo enter_simulator(const std::vector<std::string>& command_line, const std::string& purpose,
                           std::vector<std::string> oclgrind_flags);

std::string how_to_get_oclgrind(const std::string& packages);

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
