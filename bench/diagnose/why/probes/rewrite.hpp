// A probe: a rewrite of a case that is only measured, and may compute wrong values on purpose.
//
// It can use `clwhy`, a pointer to private state that every function is given:
//   keep   all ones in the rewrite's control, and else 0. It is an argument, so the compiler cannot tell.
//   item   the work-item's linear id in the launch, counted group by group
//   lane   and in its group
#pragma once

#include "diagnose/why/subject.hpp"

namespace clwhy::why {

struct Redirect {
  std::string code;      // statements that change `at`, the access's offset in bytes, and keep it in bounds
  std::size_t word = 0;  // if the access is first split into words of so many bytes
  bool only_looks = false;  // the code leaves `at` alone
};

// What it does to one launch.
struct Change {
  Edits edits;
  std::map<std::size_t, Redirect> redirects;  // by the access's index
  std::set<std::size_t> clamped;

  bool needs_state = false;
  bool takes_log = false;
  std::set<std::string> fields;  // of the state, declared
  std::string functions;         // ahead of the source
  std::string prologue;          // of the kernel
  std::string epilogue;          // which its returns then go to

  std::vector<std::size_t> global;  // each if it changes
  std::vector<std::size_t> local;

  [[nodiscard]] bool reshapes() const { return !global.empty() || !local.empty(); }
  [[nodiscard]] bool has_state() const { return needs_state || !redirects.empty() || !clamped.empty(); }
};

struct Rewrite {
  std::map<std::size_t, Change> changes;  // by the launch's index
  std::size_t launches_kept = SIZE_MAX;   // fewer, where later ones would not be safe on its outputs
};

Rewrite for_launches(const std::vector<std::size_t>& launches, const Change& change);

// Nothing if both reshape one launch, or redirect one access.
std::optional<Rewrite> merged(Rewrite first, const Rewrite& second);

constexpr const char* kLogBuffer = "clwhy_log";

struct Build {
  bool is_control = false;
  bool fixes_group =
      false;  // tells the compiler the group's size, so that it keeps to the registers there are
};

std::vector<Launch> launches_of(const Rewrite& rewrite, const Subject& subject, Build build = {});

}  // namespace clwhy::why
