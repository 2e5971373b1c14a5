// Ends the process with a message that names the running case: on a signal, a crash or a time-out.
// A running kernel cannot be cancelled, so ending the process is the only way out.
#pragma once

#include <string>

namespace clwhy::watchdog {

constexpr int kTimeoutExitCode = 124;

struct Limits {
  double launch_seconds = 60;
  double case_seconds = 600;
};

void start(Limits limits);

void set_activity(const std::string& what);

// Takes the place of the activity for as long as it lives.
class Detour {
 public:
  explicit Detour(const std::string& what);
  Detour(const Detour&) = delete;
  Detour& operator=(const Detour&) = delete;
  ~Detour() { set_activity(before_); }

 private:
  std::string before_;
};

// Written to stdout before the process ends: the results so far, where stdout is their destination.
void set_last_words(std::string text);

enum class Scope { launch, whole_case };

// The scope's limit applies for as long as this lives.
class Deadline {
 public:
  explicit Deadline(Scope scope);
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();

 private:
  Scope scope_;
};

}  // namespace clwhy::watchdog
