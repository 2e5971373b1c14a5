#pragma once

#include <cctype>
#include <string>
#include <vector>

namespace clwhy {

inline bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// Some drivers pad their names with spaces.
inline std::string trimmed_name(const std::string& name) {
  const std::size_t first = name.find_first_not_of(' ');
  return first == std::string::npos ? "" : name.substr(first, name.find_last_not_of(' ') + 1 - first);
}

// A message for a word that is not among the known ones, which names the nearest of them.
std::string unknown(const std::string& kind, const std::string& word, const std::vector<std::string>& known);

}  // namespace clwhy
