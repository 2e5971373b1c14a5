// The accesses of a row of adjacent outputs that can be one vector.
#pragma once

#include "diagnose/why/transforms/phases.hpp"

namespace clwhy::why {

struct OutputRow {
  std::size_t outputs = 0;
  std::string count;                 // the name of that number
  std::array<std::string, 3> first;  // the ids of the first output
};

struct BlockVectors {
  std::map<const Node*, std::string> arrays;  // the private one that stands for each access
  std::string pointers;                       // lines that find each vector
  Texts aligned;                              // tests of those pointers
  std::string loads;
  std::map<const Node*, std::string> stores;  // by statement
};

// The loads before the first store, and the last store, where consecutive outputs take consecutive elements.
BlockVectors vectors_of(const OutputRow& row, const Layout& layout, const Phases& phases,
                        const Workpiece& piece, Draft& draft);

}  // namespace clwhy::why
