#include "output/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iostream>
#include <utility>

namespace clwhy {
namespace {

int stdout_error = 0;

// A compiler's log is the same error whatever defines its first line names.
std::string gist(const FailedCase& failure) { return failure.reason.substr(failure.reason.find('\n') + 1); }

std::string few_names(const std::vector<std::string>& names) {
  constexpr std::size_t kMostNames = 4;
  if (names.size() <= kMostNames) return fmt::to_string(fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(std::span(names).first(kMostNames - 1), ", "),
                     names.size() - kMostNames + 1);
}

}  // namespace

void say(const std::string& text) {
  show_progress("");
  if (!(std::cout << text << std::flush) && stdout_error == 0) stdout_error = errno;
}

void require_stdout_written() {
  say("");
  if (!std::cout) throw Refusal(fmt::format("cannot write to stdout: {}", std::strerror(stdout_error)));
}

void show_progress(const std::string& text) {
  constexpr std::size_t kNarrowestTerminal = 79;  // a line that wraps could not be cleared
  if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\033[K" << text.substr(0, kNarrowestTerminal) << std::flush;
}

void report_failures(const std::vector<FailedCase>& failures) {
  show_progress("");
  std::map<std::string, std::vector<std::string>> alike;
  std::vector<std::string> consequences;
  for (const FailedCase& failure : failures)
    (failure.is_consequence ? consequences : alike[gist(failure)]).push_back(failure.name);
  for (const FailedCase& failure : failures) {
    std::vector<std::string>& names = alike[gist(failure)];
    if (failure.is_consequence || names.empty()) continue;
    std::cerr << fmt::format("clwhy: {} failed: {}\n", failure.name, failure.reason);
    names.erase(names.begin());
    if (!names.empty())
      std::cerr << fmt::format("clwhy: the same for {}\n", few_names(std::exchange(names, {})));
  }
  if (!consequences.empty())
    std::cerr << fmt::format("clwhy: not run, for want of a case that failed: {}\n", few_names(consequences));
}

}  // namespace clwhy
