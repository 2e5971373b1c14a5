#pragma once

#include <cctype>
#include <string>
#include <vector>

namespace clwhy {

inline bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// A message for a word that is not among the known ones, which names the nearest of them.
std::string unknown(const std::string& kind, const std::string& word, const std::vector<std::string>& known);

}  // namespace clwhy
