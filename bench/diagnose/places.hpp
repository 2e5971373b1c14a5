// Lines of the user's source.
#pragma once

#include <set>
#include <string>

namespace clwhy {

struct SourceLine {
  std::string file;
  std::size_t line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

using Places = std::set<SourceLine>;

}  // namespace clwhy
