// The console's width, and text that keeps within it.
#pragma once

#include <algorithm>
#include <sstream>
#include <string>

namespace clwhy {

constexpr std::size_t kColumns = 120;

inline std::string rule() { return std::string(kColumns, '-') + "\n"; }

// `lead` stands in the first line's indent, and may pass it.
inline std::string wrapped(const std::string& text, std::size_t indent, std::string lead = "") {
  std::string lines;
  std::string line = std::move(lead);
  line.resize(std::max(indent, line.size()), ' ');
  std::istringstream words(text);
  for (std::string word; words >> word; line += word + " ") {
    if (line.size() == indent || line.size() + word.size() <= kColumns) continue;
    lines += line.substr(0, line.size() - 1) + "\n";
    line.assign(indent, ' ');
  }
  return lines + line.substr(0, line.size() - 1) + "\n";
}

}  // namespace clwhy
