#include "support/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace clwhy {
namespace {

constexpr std::size_t kLongestWord = 100;

// Levenshtein's, ignoring case.
std::size_t edit_distance(const std::string& one, const std::string& other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const bool differs = std::tolower(letter) != std::tolower(static_cast<unsigned char>(other[i - 1]));
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (differs ? 1 : 0)}));
    }
  }
  return row.back();
}

}  // namespace

std::string unknown(const std::string& kind, const std::string& word, const std::vector<std::string>& known) {
  const std::string shown = word.substr(0, kLongestWord);
  if (known.empty()) return fmt::format("unknown {} \"{}\". There is none to choose from", kind, shown);
  const auto distance = [&](const std::string& candidate) { return edit_distance(shown, candidate); };
  return fmt::format(R"(unknown {} "{}". The nearest is "{}", of: {})", kind, shown,
                     *std::ranges::min_element(known, {}, distance), fmt::join(known, ", "));
}

}  // namespace clwhy
