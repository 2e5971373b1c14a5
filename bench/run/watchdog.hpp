// What a worker process is doing, in memory that it shares with its supervisor. A running kernel cannot be
// cancelled and a crash leaves no time to speak, so the supervisor reads here whom to blame.
#pragma once

#include <optional>
#include <string>

namespace clwhy::watchdog {

struct Limits {
  double launch_seconds = 60;
  double case_seconds = 600;
};

// Names the case that is running from now on. Returns the one before.
std::string blame(const std::string& name);

enum class Scope { launch, whole_case };

// The scope's limit applies for as long as this lives. `caveat` is for the message if the process ends in it.
class Deadline {
 public:
  explicit Deadline(Scope scope, const std::string& caveat = "");
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();

 private:
  Scope scope_;
};

// The supervisor's side. It resets before it starts a worker.
void reset();
void end_deadlines();  // those of a worker that has died, or they would end the next one to be asked
std::string blamed();
std::string caveat();
std::optional<std::string> overdue(const Limits& limits);

}  // namespace clwhy::watchdog
