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
  std::map<const Node*, std::string> texts;  // that stand for one group's copy of a variable or a parameter
};

// Throws Unsupported.
LocalCopies local_copies(const MergedGroups& merged, const Layout& layout, const Phases& phases,
                         const Workpiece& piece, Draft& draft);

}  // namespace clwhy::why
