// Changes the user's own files at the places that a program's expanded text came from.
#pragma once

#include "diagnose/why/source/outline.hpp"

namespace clwhy::why {

// The editor throws these two where the files must be prepared first.
struct InsideMacro {
  Origin use;
};
struct InsideSharedFunction {
  const Node* function;
};

// The text that takes a node's place, or nothing to leave it.
using Substitution = std::function<std::optional<std::string>(const Node&)>;

// Stands for one level of indentation, until the editor writes the file's own.
constexpr char kIndent = '\x01';

// "Lines" are whole ones, each with its line break, and not yet indented to their place.
class Editor {
 public:
  Editor(const Program& program, const Outline& outline) : program_(program), outline_(outline) {}

  // As it was written.
  [[nodiscard]] std::string text_of(Span span) const;
  [[nodiscard]] std::string text_of(const Node& node, const Substitution& substitute = {}) const;

  // In parentheses, unless it binds as tightly as a name.
  [[nodiscard]] std::string operand(const Node& node, const Substitution& substitute = {}) const;

  // With its pragma and its semicolon. A statement of a block has its comments too, if they are wanted.
  [[nodiscard]] std::string lines_of(const Node& statement, const Substitution& substitute = {},
                                     bool with_comments = true) const;
  [[nodiscard]] std::string comments_above(const Node& statement) const;

  // Whether it is a stretch of text outside the macros' definitions.
  [[nodiscard]] bool is_written_out(Span span) const;
  [[nodiscard]] Origin place_of(Span span) const;

  void require_own_code(std::size_t at) const;

  void replace(Span span, const std::string& text);
  void wrap(Span span, const std::string& before, const std::string& after);
  void replace_statement(const Node& statement, const std::string& lines);
  void insert_before(const Node& statement, const std::string& lines);
  void replace_body(const Node& function, const std::string& lines);
  void start_body(const Node& function, const std::string& lines);

  // Above its comment, and with an empty line between.
  void insert_above(const Node& function, const std::string& lines);
  void insert_below(const Node& function, const std::string& lines);
  void replace_in_file(const Origin& place, const std::string& text);

  // `files`, with the edits made. Throws Unsupported if two of them overlap.
  [[nodiscard]] FileTexts finish(FileTexts files) const;

 private:
  struct Request {
    Frame frame;
    Span span;  // in the expanded text
  };

  [[nodiscard]] TokenPath path_at(std::size_t at) const;
  [[nodiscard]] std::optional<Frame> find(Span span) const;
  [[nodiscard]] Frame locate(Span span, bool may_be_in_definition) const;
  [[nodiscard]] Origin request(Span span);
  [[nodiscard]] std::string rewritten(const Origin& place, const Node& node,
                                      const Substitution& substitute) const;
  [[nodiscard]] std::string indentation_at(const Origin& place) const;
  [[nodiscard]] std::size_t start_of_comments(const Origin& place) const;
  [[nodiscard]] std::string laid_out(const std::string& text, std::uint32_t file) const;
  [[nodiscard]] const std::string& raw(std::uint32_t file) const {
    return program_.sources.files.at(file).text;
  }
  void require_every_copy(const std::vector<Request>& requests) const;

  const Program& program_;
  const Outline& outline_;
  std::map<std::uint32_t, Edits> edits_;
  std::vector<Request> requests_;
};

std::string indented(const std::string& lines, const std::string& by = {kIndent});

// With its semicolon.
Span extent_of(const Node& statement, const Program& program);

}  // namespace clwhy::why
