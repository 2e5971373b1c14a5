// The local memory of a group that does the work of several. What they would all fill alike, they share.
#pragma once

#include "diagnose/why/transforms/phases.hpp"

namespace clwhy::why {

// Along the first two dimensions.
struct MergedGroups {
  Sides groups;
  std::array<std::string, 3> counts;  // the names of those numbers
  std::array<std::string, 3> counters;
};

struct LocalCopies {
  std::string declarations;
  std::string defines;
  Texts fit;  // the tests that there is room for them, since other calls can need more memory
  Substitution own = replacing({});    // gives the copy of the group at the counters
  Substitution first = replacing({});  // gives one that is there even without room
};

// Throws Unsupported.
LocalCopies local_copies(const MergedGroups& merged, const Layout& layout, const Phases& phases,
                         const Workpiece& piece, Draft& draft);

}  // namespace clwhy::why
