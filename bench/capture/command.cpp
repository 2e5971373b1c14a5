#include "capture/command.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "capture/loader.hpp"
#include "capture/spool.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

volatile std::sig_atomic_t child = 0;

Environment environment_for(const CaptureOptions& options, const fs::path& spool, const Links& links) {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* equals = std::strchr(*entry, '='))
      variables.emplace(std::string(*entry, equals - *entry), equals + 1);
  }
  links.add_to(variables);
  variables[kSpoolVariable] = fs::absolute(spool);
  variables[kFilterVariable] = options.filter.empty() ? "." : options.filter;
  variables[kLimitVariable] = std::to_string(options.limit_mib);
  // A binary from a cache on disk has no source. The last is tinygrad's.
  variables["OPENCV_OPENCL_CACHE_ENABLE"] = "0";
  variables["PYOPENCL_NO_CACHE"] = "1";
  variables.erase("CLFFT_CACHE_PATH");
  variables["DISABLE_COMPILER_CACHE"] = "1";
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

pid_t spawn(std::vector<std::string> command, const Environment& environment) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment) variables.push_back(fmt::format("{}={}", name, value));
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t started = 0;
  const int error = posix_spawnp(&started, command.front().c_str(), nullptr, &attributes,
                                 pointers_to(command).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw Refusal(fmt::format("cannot run {}: {}", command.front(), std::strerror(error)));
  return started;
}

// A signal ends the program, and its profile is still written. The terminal's reaches it without help.
int wait_for_child() {
  struct sigaction passing_on {};
  passing_on.sa_flags = SA_SIGINFO | SA_RESTART;
  passing_on.sa_sigaction = [](int number, siginfo_t* cause, void*) {
    if (cause->si_code != SI_KERNEL) kill(child, number);
  };
  std::map<int, struct sigaction> before;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaction(number, &passing_on, &before[number]);
  int status = 0;
  waitpid(child, &status, 0);
  for (const auto& [number, action] : before) sigaction(number, &action, nullptr);
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

Ended run_command(const CaptureOptions& options, const fs::path& spool) {
  const Links links;
  std::signal(SIGCHLD, SIG_DFL);  // ignored, it would take the exit status away
  child = spawn(options.command, environment_for(options, spool, links));
  return {wait_for_child(), links.has_loader()};
}

}  // namespace clwhy::capture
