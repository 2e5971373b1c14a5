#include "run/watchdog.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <chrono>
#include <new>

namespace clwhy::watchdog {
namespace {

using SteadyClock = std::chrono::steady_clock;
using FixedText = std::array<char, 1024>;

struct Shared {
  FixedText blamed{};
  FixedText caveat{};
  std::array<std::atomic<SteadyClock::time_point>, 2> started{};  // by Scope; the epoch while none is running
};

Shared& shared() {
  static auto* const state = [] {
    void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
    return new (memory) Shared;
  }();
  return *state;
}

void store(FixedText& to, const std::string& text) { to.at(text.copy(to.data(), to.size() - 1)) = '\0'; }

std::atomic<SteadyClock::time_point>& start_of(Scope scope) {
  return shared().started[static_cast<std::size_t>(scope)];
}

bool has_outlasted(Scope scope, double seconds) {
  const SteadyClock::time_point since = start_of(scope);
  return since != SteadyClock::time_point{} &&
         SteadyClock::now() - since >= std::chrono::duration<double>(seconds);
}

}  // namespace

std::string blame(const std::string& name) {
  std::string before = blamed();
  store(shared().blamed, name);
  return before;
}

Deadline::Deadline(Scope scope, const std::string& caveat) : scope_(scope) {
  store(shared().caveat, caveat);
  start_of(scope_) = SteadyClock::now();
}

Deadline::~Deadline() {
  start_of(scope_) = SteadyClock::time_point{};
  if (std::uncaught_exceptions() == 0) shared().caveat.front() = '\0';
}

void reset() { new (&shared()) Shared; }

void end_deadlines() {
  for (auto& start : shared().started) start = SteadyClock::time_point{};
}

std::string blamed() { return shared().blamed.data(); }

std::string caveat() { return shared().caveat.data(); }

std::optional<std::string> overdue(const Limits& limits) {
  if (has_outlasted(Scope::launch, limits.launch_seconds))
    return fmt::format("a launch took over {} s (--launch_timeout)", limits.launch_seconds);
  if (has_outlasted(Scope::whole_case, limits.case_seconds))
    return fmt::format("a case took over {} s (--case_timeout)", limits.case_seconds);
  return std::nullopt;
}

}  // namespace clwhy::watchdog
