// The one way in which timing, --check and --explain run a case: in a worker, under the time limits, and with
// whatever goes wrong kept for the end of the run.
#pragma once

#include "describe/suite.hpp"
#include "run/worker.hpp"

namespace clwhy {

// Why a case has no result.
struct Stop {
  bool is_failure = false;  // or else it is skipped
  std::string reason;
  bool is_consequence = false;  // it needs a case that had failed already
  bool ended_the_process = false;
};

struct FailedCase : Stop {
  std::string name;
};

class Supervisor {
 public:
  Supervisor(watchdog::Limits limits, Worker::Handler handler);

  // For work that is no case's. Throws as Worker::ask does.
  Message ask(const Message& request);

  // The same for a check ahead of the cases. Only a Refusal counts: each case meets any other trouble itself.
  void prepare(const Message& request);

  // Hands the worker's answer to `use`, or says why there is none. A case that has failed is not run again,
  // and neither is one whose control ended the process.
  std::optional<Stop> attempt(const std::string& name, const std::vector<const Case*>& cases,
                              const Message& request, const Worker::Listener& use,
                              const Worker::Listener& on_news = {});

  [[nodiscard]] const std::vector<FailedCase>& failures() const { return failures_; }

  // That of the first crash or time-out, else whether anything failed.
  [[nodiscard]] int status() const;

 private:
  struct Culprit {
    std::string reason;
    bool ended_the_process = false;
  };

  [[nodiscard]] std::optional<std::string> known_failure(const std::vector<const Case*>& cases) const;
  Stop fail(const std::string& name, const std::string& reason, bool is_consequence = false);

  Worker worker_;
  std::map<std::string, Culprit> culprits_;
  std::vector<FailedCase> failures_;
  std::optional<int> first_death_;
};

// What find_device says of the device, learnt in a worker.
DeviceInfo describe_device(const std::string& wanted);

}  // namespace clwhy
