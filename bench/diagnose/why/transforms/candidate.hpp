// The user's files and launches after some steps, each of which is a real fix.
#pragma once

#include "diagnose/findings/finding.hpp"
#include "diagnose/why/transforms/relaunch.hpp"
#include "support/error.hpp"

namespace clwhy::why {

struct Transform;

// A small value that says what to do. Its transform gives it a meaning on whichever candidate it meets.
struct Step {
  Cause cause = Cause::unknown;
  Facts facts;
  Places places;
  std::vector<std::string> targets;  // such as arguments or arrays, by name
  Sides settings;
  bool needs_unrolling = false;  // to gain all that it can
  const Transform* transform = nullptr;
  std::size_t unit = 0;  // of the subject
};

struct Candidate {
  FileTexts files;                             // those that have changed
  std::map<std::size_t, Relaunch> relaunches;  // by the first launch of each kernel
  std::set<std::string> options;               // for the compiler
  std::vector<Step> steps;

  // The counters of loops whose iterations used to be work-items, and so can run in any order.
  std::set<std::string> parallel_counters;

  bool rounds = false;  // it rounds differently
  std::shared_ptr<const Candidate>
      before_reordering;  // the last one that took its sums in the original's order

  // Why it is made from a copy of the source that suits only this build, and so can go in no patch.
  std::string unwritable;
};

// A step would be safe in this build, but cannot be written into the user's files for every build.
struct Unwritable : Unsupported {
  using Unsupported::Unsupported;
};

}  // namespace clwhy::why
