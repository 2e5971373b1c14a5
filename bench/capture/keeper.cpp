#include "capture/keeper.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>

#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::array kEnding{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
constexpr std::array kAlsoPassedOn{SIGUSR1, SIGUSR2, SIGALRM};

// Copies of a signal that arrive within this time are one signal.
constexpr std::chrono::milliseconds kSameSignal{100};
constexpr std::chrono::seconds kGraceForOrphans{2};
constexpr int kTickMilliseconds = 20;

// What clwhy was started with, before it changed any of it for itself.
struct Inherited {
  Inherited() : file_mask(umask(0)) {
    umask(file_mask);
    sigprocmask(SIG_BLOCK, nullptr, &blocked);
    for (int number = 1; number < NSIG; ++number) {
      struct sigaction action {};
      is_ignored[number] = sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
    }
  }

  void restore() const {
    umask(file_mask);
    for (int number = 1; number < NSIG; ++number) std::signal(number, is_ignored[number] ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &blocked, nullptr);
  }

  mode_t file_mask;
  sigset_t blocked{};
  std::array<bool, NSIG> is_ignored{};
};

const Inherited kInherited;

sigset_t watched_signals() {
  sigset_t watched;
  sigemptyset(&watched);
  for (const int number : kEnding) sigaddset(&watched, number);
  for (const int number : kAlsoPassedOn) sigaddset(&watched, number);
  sigaddset(&watched, SIGCHLD);
  return watched;
}

// Zero if none is waiting.
int next_signal(int signals) {
  signalfd_siginfo arrived{};
  return read(signals, &arrived, sizeof(arrived)) > 0 ? static_cast<int>(arrived.ssi_signo) : 0;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

// The keeper's last word to clwhy.
struct Outcome {
  int wait_status = 0;
  int start_error = 0;
  int interruption = 0;
  double seconds = 0;
};

struct Child {
  pid_t id = 0;
  std::uint64_t handled_signals = 0;
};

std::vector<Child> own_children() {
  std::vector<Child> children;
  for (const fs::path& process : fs::directory_iterator("/proc")) {
    Child child{static_cast<pid_t>(std::strtol(process.filename().c_str(), nullptr, 10))};
    if (child.id == 0) continue;
    pid_t parent = 0;
    std::ifstream status(process / "status");
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("PPid:")) parent = std::stoi(line.substr(line.find(':') + 1));
      if (line.starts_with("SigCgt:"))
        child.handled_signals = std::stoull(line.substr(line.find(':') + 1), nullptr, 16);
    }
    if (parent == getpid()) children.push_back(child);
  }
  return children;
}

class Keeper {
 public:
  Keeper(int to_clwhy, Invocation& invocation) : to_clwhy_(to_clwhy), invocation_(invocation) {}

  Outcome run() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    take_own_name();
    const Clock::time_point started_at = Clock::now();
    start_program();
    while (reap() && (!ended_at_ || ending_ != 0)) {
      if (ended_at_ && arrivals_.empty()) end_orphans();
      listen();
      pass_on_signals();
    }
    outcome_.interruption = ending_;
    outcome_.seconds = std::chrono::duration<double>(ended_at_.value_or(started_at) - started_at).count();
    return outcome_;
  }

 private:
  struct Arrival {
    Clock::time_point first = Clock::now();
    bool reached_clwhy = false;
    bool reached_keeper = false;
  };

  // Otherwise pkill would hit both processes, which would look like a signal to the group.
  static void take_own_name() {
    const std::string name = "keeper";
    prctl(PR_SET_NAME, name.c_str());
    const std::size_t room = read_file("/proc/self/cmdline").size();
    std::memset(program_invocation_name, 0, room);
    name.copy(program_invocation_name, room - 1);
  }

  void start_program() {
    std::array<int, 2> failure{};
    const pid_t keeper = getpid();
    if (pipe2(failure.data(), O_CLOEXEC) != 0 || (program_ = fork()) < 0) {
      outcome_.start_error = errno;
      return;
    }
    if (program_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != keeper) _exit(1);
      if (!invocation_.output.empty()) {
        const int output =
            open(invocation_.output.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
      }
      kInherited.restore();
      execvpe(invocation_.words.front().c_str(), pointers_to(invocation_.words).data(),
              pointers_to(invocation_.environment).data());
      const int error = errno;
      _exit(write(failure[1], &error, sizeof(error)) > 0 ? 1 : 2);
    }
    close(failure[1]);
    if (read(failure[0], &outcome_.start_error, sizeof(int)) <= 0) outcome_.start_error = 0;
  }

  // Returns whether any process is left.
  bool reap() {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
      if (ended != program_) continue;
      outcome_.wait_status = status;
      ended_at_ = Clock::now();
      take_own_signals();  // one of them may be what ended it
    }
    return ended == 0;
  }

  void note(int number, bool Arrival::*place) {
    if (number == SIGCHLD) return;
    arrivals_[number].*place = true;
    if (std::ranges::count(kEnding, number) == 0 || kInherited.is_ignored[number]) return;
    is_insistent_ |= ended_at_ && arrivals_[number].first > *ended_at_ + kSameSignal;
    ending_ = number;
  }

  void take_own_signals() {
    while (const int number = next_signal(signals_)) note(number, &Arrival::reached_keeper);
  }

  void listen() {
    std::array<pollfd, 2> sources{{{signals_, POLLIN}, {to_clwhy_, POLLIN}}};
    poll(sources.data(), sources.size(), arrivals_.empty() && !ended_at_ ? -1 : kTickMilliseconds);
    take_own_signals();
    if (sources[1].revents == 0) return;
    int number = 0;
    if (recv(to_clwhy_, &number, sizeof(number), 0) <= 0) follow_clwhy();
    note(number, &Arrival::reached_clwhy);
  }

  void pass_on_signals() {
    std::erase_if(arrivals_, [&](const auto& entry) {
      const auto& [number, arrival] = entry;
      if (Clock::now() < arrival.first + kSameSignal) return false;
      reached_group_ = arrival.reached_clwhy && arrival.reached_keeper;
      if (!ended_at_) pass_on(program_, number);
      return true;
    });
  }

  void pass_on(pid_t process, int number) const {
    if (!reached_group_ || getpgid(process) != getpgrp()) kill(process, number);
  }

  // After a signal has ended the program, each process that it leaves gets that signal once. One that handles
  // it may take its time, until the user sends another.
  void end_orphans() {
    for (const Child& orphan : own_children()) {
      const auto [told, is_new] = told_at_.try_emplace(orphan.id, Clock::now());
      if (is_new) pass_on(orphan.id, ending_);
      const bool handles_it = (orphan.handled_signals >> (ending_ - 1) & 1) != 0;
      if (is_insistent_ || (!handles_it && Clock::now() > told->second + kGraceForOrphans))
        kill(orphan.id, SIGKILL);
    }
  }

  // clwhy has been killed.
  [[noreturn]] void follow_clwhy() {
    do {
      for (const Child& child : own_children()) kill(child.id, SIGKILL);
      poll(nullptr, 0, kTickMilliseconds);
    } while (reap());
    std::error_code left_behind;
    for (const fs::path& folder : invocation_.scratch) fs::remove_all(folder, left_behind);
    _exit(0);
  }

  int to_clwhy_;
  Invocation& invocation_;
  sigset_t watched_ = watched_signals();
  int signals_ = signalfd(-1, &watched_, SFD_CLOEXEC | SFD_NONBLOCK);
  pid_t program_ = 0;
  Outcome outcome_;
  std::optional<Clock::time_point> ended_at_;
  std::map<int, Arrival> arrivals_;
  std::map<pid_t, Clock::time_point> told_at_;
  int ending_ = 0;              // the last signal that asked the program to end
  bool reached_group_ = false;  // the last signal did
  bool is_insistent_ = false;
};

[[noreturn]] void keep(int to_clwhy, Invocation& invocation) noexcept {
  const Outcome outcome = Keeper(to_clwhy, invocation).run();
  send(to_clwhy, &outcome, sizeof(outcome), MSG_NOSIGNAL);
  _exit(0);
}

// Tells the keeper of each signal that clwhy gets, until it has ended.
Outcome await_keeper(pid_t keeper, int to_keeper, const sigset_t& watched) {
  const int signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
  std::array<pollfd, 2> sources{{{signals, POLLIN}, {to_keeper, POLLIN}}};
  while (sources[1].revents == 0) {
    poll(sources.data(), sources.size(), -1);
    while (const int number = next_signal(signals)) send(to_keeper, &number, sizeof(number), MSG_NOSIGNAL);
  }
  // A signal that the keeper never read shows as an error, ahead of its answer.
  Outcome outcome{.wait_status = SIGKILL};
  if (recv(to_keeper, &outcome, sizeof(outcome), 0) < 0) recv(to_keeper, &outcome, sizeof(outcome), 0);
  waitpid(keeper, nullptr, 0);
  while (next_signal(signals) != 0) continue;
  close(signals);
  return outcome;
}

}  // namespace

Exit run_kept(Invocation invocation) {
  std::signal(SIGCHLD, SIG_DFL);  // ignored, it would take the exit status away
  const sigset_t watched = watched_signals();
  sigset_t before;
  sigprocmask(SIG_BLOCK, &watched, &before);
  std::array<int, 2> ends{};
  pid_t keeper = 0;
  Outcome outcome;
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0 || (keeper = fork()) < 0) {
    outcome.start_error = errno;
  } else {
    close(ends[keeper == 0 ? 0 : 1]);
    if (keeper == 0) keep(ends[1], invocation);
    outcome = await_keeper(keeper, ends[0], watched);
    close(ends[0]);
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (outcome.start_error != 0)
    throw Refusal(
        fmt::format("cannot run {}: {}", invocation.words.front(), std::strerror(outcome.start_error)));
  return {
      WIFSIGNALED(outcome.wait_status) ? -WTERMSIG(outcome.wait_status) : WEXITSTATUS(outcome.wait_status),
      outcome.interruption, outcome.seconds};
}

}  // namespace clwhy::capture
