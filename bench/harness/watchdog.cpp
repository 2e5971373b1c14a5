#include "harness/watchdog.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <new>
#include <system_error>
#include <thread>

namespace clwhy::watchdog {
namespace {

using Clock = std::chrono::steady_clock;

// A signal handler may touch only fixed buffers and atomics.
struct Shared {
  std::array<char, 512> activity{"starting"};
  std::atomic<bool> is_explained{false};  // the process is ending normally, or has said why not
};

// In memory that the witness sees too.
Shared& shared() {
  static auto* const state =
      new (mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Shared;
  return *state;
}

std::atomic<const char*> last_words{nullptr};
std::array<std::atomic<Clock::time_point>, 2> started{};  // by Scope; the epoch while none is running

void put(int descriptor, const char* text) {
  [[maybe_unused]] const ssize_t written = write(descriptor, text, std::strlen(text));
}

void announce(const char* event) {
  // A kernel faults on all of the driver's threads at once. The others give the first time to speak.
  static std::atomic_flag has_speaker;
  if (has_speaker.test_and_set()) {
    sleep(2);
    return;
  }
  shared().is_explained = true;
  if (const char* text = last_words.exchange(nullptr)) put(STDOUT_FILENO, text);
  for (const char* part : std::array<const char*, 5>{"\nclwhy: ", event, " while ", shared().activity.data(),
                                                     ". Cases that finished, if any, are kept.\n"}) {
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

// No handler runs when a kernel overflows a driver thread's stack, or the system kills the process for its
// memory. So a second process waits for this one to end, and speaks for it if it said nothing.
void start_witness() {
  shared();
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  if (fork() == 0) {
    close(ends[1]);
    char nothing = 0;
    if (read(ends[0], &nothing, 1) == 0 && !shared().is_explained) announce("crashed or was killed");
    _exit(0);
  }
  close(ends[0]);
  fcntl(ends[1], F_SETFD, FD_CLOEXEC);
  std::atexit([] { shared().is_explained = true; });
  std::signal(SIGPIPE, [](int number) {  // the reader has seen enough, which is no crash
    shared().is_explained = true;
    std::signal(number, SIG_DFL);
    std::raise(number);
  });
}

}  // namespace

void start(Limits limits) {
  start_witness();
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
  auto& activity = shared().activity;
  activity.at(what.copy(activity.data(), activity.size() - 1)) = '\0';
}

Detour::Detour(const std::string& what) : before_(shared().activity.data()) { set_activity(what); }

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
