#include "harness/watchdog.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

namespace clwhy::watchdog {
namespace {

using Clock = std::chrono::steady_clock;

// A signal handler may touch only fixed buffers and atomics.
std::array<char, 512> activity{"starting"};
std::atomic<const char*> last_words{nullptr};
std::array<std::atomic<Clock::time_point>, 2> started{};  // by Scope; the epoch while none is running

void put(int descriptor, const char* text) {
  [[maybe_unused]] const ssize_t written = write(descriptor, text, std::strlen(text));
}

void announce(const char* event) {
  if (const char* text = last_words.exchange(nullptr)) put(STDOUT_FILENO, text);
  for (const char* part : std::array<const char*, 5>{"\nclwhy: ", event, " while ", activity.data(),
                                                     ". Finished results are kept.\n"}) {
    put(STDERR_FILENO, part);
  }
}

void on_signal(int number) {
  announce(number == SIGINT || number == SIGTERM ? "interrupted" : "crashed");
  std::signal(number, SIG_DFL);
  std::raise(number);  // so that the shell sees the real cause
}

void end_if_late(Scope scope, double limit, const char* what, const char* flag) {
  const Clock::time_point since = started.at(static_cast<std::size_t>(scope));
  if (since == Clock::time_point{} || Clock::now() - since < std::chrono::duration<double>(limit)) return;
  announce(fmt::format("timed out: {} took over {} s ({})", what, limit, flag).c_str());
  _exit(kTimeoutExitCode);
}

}  // namespace

void start(Limits limits) {
  for (const int number : {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT}) {
    std::signal(number, on_signal);
  }
  std::thread([limits] {
    for (;;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      end_if_late(Scope::launch, limits.launch_seconds, "a launch", "--launch_timeout");
      end_if_late(Scope::whole_case, limits.case_seconds, "a case", "--case_timeout");
    }
  }).detach();
}

void set_activity(const std::string& what) {
  activity.at(what.copy(activity.data(), activity.size() - 1)) = '\0';
}

void set_last_words(std::string text) {
  // Two in turn, so that a signal never finds the one that is being replaced.
  static std::array<std::string, 2> texts;
  static std::size_t turn = 0;
  last_words = (texts.at(++turn % 2) = std::move(text)).c_str();
}

Deadline::Deadline(Scope scope) : scope_(scope) {
  started.at(static_cast<std::size_t>(scope_)) = Clock::now();
}

Deadline::~Deadline() { started[static_cast<std::size_t>(scope_)] = Clock::time_point{}; }

}  // namespace clwhy::watchdog
