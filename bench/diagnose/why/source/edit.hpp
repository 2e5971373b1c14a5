// Changes to a text, each by its position in the unchanged one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clwhy::why {

struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] bool holds(std::size_t at) const { return begin <= at && at < end; }
  [[nodiscard]] std::string of(std::string_view text) const {
    return std::string(text.substr(begin, size()));
  }
  bool operator==(const Span&) const = default;
};

struct Edit {
  Span span;
  std::string text;
  std::int64_t order = 0;  // among those that begin at one position

  bool operator==(const Edit&) const = default;
};

class Edits {
 public:
  void insert(std::size_t at, std::string text);
  void replace(Span span, std::string text);

  // Wrappers nest by their spans. Of two around the same span, the higher layer goes outside.
  void wrap(Span span, std::string before, std::string after, int layer = 0);

  void add(const Edit& edit);
  void add(const Edits& more);

  // In the text's order. Throws Unsupported if one lies in what another replaces.
  [[nodiscard]] std::vector<Edit> sorted() const;
  [[nodiscard]] std::string applied_to(std::string_view text) const;
  [[nodiscard]] bool empty() const { return edits_.empty(); }

 private:
  std::vector<Edit> edits_;
};

// Where `word` stands in `span`, and is not part of a longer name or number.
std::vector<Span> find_word(std::string_view text, Span span, std::string_view word);

// Where the line that holds `at` begins, and where the next one does.
Span line_around(std::string_view text, std::size_t at);

}  // namespace clwhy::why
