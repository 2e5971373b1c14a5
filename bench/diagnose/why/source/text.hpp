// Source text put together from files and macros, which knows where each of its characters came from.
#pragma once

#include <filesystem>

#include "diagnose/places.hpp"
#include "diagnose/why/source/edit.hpp"

namespace clwhy::why {

struct SourceFile {
  std::filesystem::path path;
  std::string name;  // as reports show it
  std::string text;  // byte for byte
};

struct Origin {
  std::uint32_t file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  bool is_expansion = false;  // the range is then the macro's whole use
  std::uint32_t token = 0;    // of an expansion, among the program's paths

  [[nodiscard]] Span span() const { return {begin, end}; }
  bool operator==(const Origin&) const = default;
};

struct Text {
  std::string chars;
  std::vector<Origin> origins;

  void append(const Text& other, Span span);
  void append(std::string_view added, Origin origin);

  // What an edit puts in counts as an expansion of what it takes out.
  [[nodiscard]] Text edited(const Edits& edits) const;
};

// With spaces for its comments, and without a byte order mark.
Text text_of(const SourceFile& file, std::size_t index);

// Each preprocessor line with its continuations, in text without comments.
std::vector<Span> directives_in(std::string_view text);

// "define", for the directive that `span` holds.
std::string directive_name(std::string_view text, Span span);

// The names in it, in order.
std::vector<Span> identifiers_in(std::string_view text, Span span);

}  // namespace clwhy::why
