// What the files say in every branch of their #if lines. The syntax tree shows only one branch, and a patch
// must be right under other defines too.
#pragma once

#include <set>

#include "diagnose/why/source/program.hpp"

namespace clwhy::why {

class Outline {
 public:
  // Another branch's kernel of the same name does not count if a step wrote both.
  Outline(const Program& program, bool is_a_steps_kernel);

  // Without its comments.
  [[nodiscard]] const std::string& text_of_file(std::uint32_t file) const { return texts_.at(file); }

  // Whether code that is no part of this kernel may use the function or macro.
  [[nodiscard]] bool is_shared(const std::string& name) const { return used_elsewhere_.contains(name); }

  // The #define of a macro that has only one, which no #if and no option can change.
  [[nodiscard]] std::optional<Origin> sole_definition(const std::string& macro) const;

  // What the kernel may run under other defines, and does not under these. Other constants and types do not
  // count.
  [[nodiscard]] const std::vector<Origin>& unseen() const { return unseen_; }

  // Why the kernel's statements may be others under other defines, or nothing.
  [[nodiscard]] const std::string& variability() const { return variability_; }

  // Whether other defines may give one of its values another type.
  [[nodiscard]] bool has_variable_types() const { return has_variable_types_; }

  // Whether the files or the options have the word anywhere.
  [[nodiscard]] bool mentions(const std::string& word) const { return words_.contains(word); }

 private:
  // A macro, a function, a type or a table.
  struct Entry {
    std::string name;
    Origin where;
    std::set<std::string> words;  // that it uses, but for a macro's parameters
    bool is_macro = false;
    bool is_function = false;
    bool is_conditional = false;
    bool has_conditions = false;  // inside it
    bool has_effects = false;     // a macro that may access memory, assign or jump
  };

  void read_file(std::uint32_t file);
  void add_macro(const MacroDefinition& macro, std::string_view text, Origin where, bool is_conditional);
  [[nodiscard]] std::set<std::string> reached_from(std::set<std::string> names) const;
  [[nodiscard]] bool is_inert(const Entry& entry) const;
  void judge(const Entry& entry, const Program& program, std::set<std::string>& unseen_names);

  std::vector<std::string> texts_;
  std::vector<Entry> entries_;
  std::set<std::string> words_;
  std::set<std::string> used_elsewhere_;
  std::vector<Origin> unseen_;
  std::string variability_;
  bool has_variable_types_ = false;
};

}  // namespace clwhy::why
