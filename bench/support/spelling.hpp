#pragma once

#include <string>
#include <vector>

namespace clwhy {

// A message for a word that is not among the known ones, which names the nearest of them.
std::string unknown(const std::string& kind, const std::string& word, const std::vector<std::string>& known);

}  // namespace clwhy
