// A child process that does all the work with OpenCL, so that a crash, an endless kernel or a lost context
// costs one request and not the run. It is forked, and sees whatever its parent had described by then.
// Drivers do not survive a fork, so the parent itself must not use one.
#pragma once

#include <sys/types.h>

#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "run/watchdog.hpp"
#include "support/error.hpp"

namespace clwhy {

using Message = nlohmann::json;

// The worker ended without an answer.
struct Died : Failure {
  Died(const std::string& what, int exit_status) : Failure(what), status(exit_status) {}

  int status;  // what the run should end with: an exit code, or a signal's number negated
};

class Worker {
 public:
  using Listener = std::function<void(const Message&)>;

  // Runs in the child. It can `tell` the parent things before it answers, which then survive its death.
  using Handler = std::function<Message(const Message& request, const Listener& tell)>;

  Worker(watchdog::Limits limits, Handler handler);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  // Starts a process if there is none. Throws Interrupted, Died, or what the handler threw as a Refusal, an
  // Unsupported or a Failure. A wrong kernel can damage its process, so after a Failure the next is fresh.
  Message ask(const Message& request, const Listener& listener = {});

  void set_limits(watchdog::Limits limits) { limits_ = limits; }

 private:
  void start();
  int stop();
  void await_message();
  [[noreturn]] void report_death();

  watchdog::Limits limits_;
  Handler handler_;
  pid_t child_ = 0;
  int socket_ = -1;
};

// Throws Interrupted if the user has asked for that since the first worker was made.
void stop_if_interrupted();

}  // namespace clwhy
