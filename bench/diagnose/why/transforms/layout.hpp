// A kernel with an open launch, taken apart: the range of ids that its guards let pass, and what each of
// those work-items does. A step can then give that work to other work-items.
#pragma once

#include <array>

#include "diagnose/why/analysis/variation.hpp"
#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {

class Layout {
 public:
  // Throws a Preparation until the kernel has that form, or Unsupported.
  // With `of_groups`, the ids are those of groups, and work goes only to work-items with the same local ids.
  Layout(const Workpiece& piece, Draft& draft, bool of_groups = false);

  [[nodiscard]] bool is_of_groups() const { return of_groups_; }
  [[nodiscard]] const char* id_query() const { return of_groups_ ? "get_group_id" : "get_global_id"; }
  [[nodiscard]] Variation::Among among() const {
    return of_groups_ ? Variation::Among::groups : Variation::Among::launch;
  }
  [[nodiscard]] const Nodes& local_declarations() const { return local_declarations_; }

  // What all work-items compute alike ahead of the guards, and then the ends of the range.
  [[nodiscard]] const std::string& opening() const { return opening_; }

  [[nodiscard]] bool is_opened(const Node& variable) const { return opened_.contains(&variable); }

  // The rest, without the guards.
  [[nodiscard]] const Nodes& statements() const { return statements_; }
  [[nodiscard]] const std::set<const Node*>& guards() const { return guards_; }

  // Of ids and ends.
  [[nodiscard]] const std::string& type() const { return type_; }

  // Each is empty where no guard bounds the dimension on that side.
  [[nodiscard]] const std::string& begin(std::size_t dimension) const { return begins_.at(dimension); }
  [[nodiscard]] const std::string& end(std::size_t dimension) const { return ends_.at(dimension); }

  // That the ids from `first` to `last` lie in the range, or that none of them does.
  [[nodiscard]] Texts inside(std::size_t dimension, const std::string& first, const std::string& last) const;
  [[nodiscard]] Texts outside(std::size_t dimension, const std::string& first, const std::string& last) const;
  [[nodiscard]] std::string clamped(std::size_t dimension, const std::string& id) const;

  // A return for where the range is empty, and so nothing can be clamped to it.
  [[nodiscard]] std::string unless_empty() const;

  // Puts these in place of the ids. An empty one stays as it is.
  [[nodiscard]] Substitution with_ids(std::array<std::string, 3> ids, Substitution otherwise = {}) const;

  // The statements, as the body of a loop over work-items.
  [[nodiscard]] std::string as_iteration(const Nodes& statements, const Substitution& substitute) const;

  // Gives the kernel its new groups, defines and body. The sides are the defines' names.
  void write(const std::string& defines, const Texts& sides, const Sides& group,
             const std::string& lines) const;

 private:
  struct Limit {
    std::size_t dimension = 0;
    bool is_end = true;
    std::string text;
  };

  void read(const Nodes& statements);
  bool take_guard(const Node& branch, bool holds);
  [[nodiscard]] std::optional<Limit> as_limit(const Condition& condition) const;
  [[nodiscard]] std::optional<Limit> limit_past_offset(std::size_t dimension, const Node& own,
                                                       const Polynomial& room,
                                                       const Substitution& written_out) const;
  [[nodiscard]] std::optional<Limit> limit_at(std::size_t dimension, bool is_end, std::int64_t added,
                                              const Node& bound, const Substitution& written_out) const;
  [[nodiscard]] bool is_alike_for_all(const Node& statement) const;
  void name_limits(std::size_t dimension, bool is_end);

  const Workpiece& piece_;
  bool of_groups_;
  Draft& draft_;
  Editor& editor_;
  Variation variation_;
  std::string type_;
  std::string opening_;
  Nodes local_declarations_;
  Nodes statements_;
  std::set<const Node*> guards_;
  Variables opened_;  // those that the opening defines
  std::vector<Limit> limits_;
  std::array<std::string, 3> begins_;
  std::array<std::string, 3> ends_;
};

std::string return_if_any(const Texts& conditions);

// "#define ROWS 8  // outputs per work-item"
std::string define_line(const std::string& name, std::size_t value, const std::string& remark = "");

// In the sides of the groups that a kernel requires, as they are written. Empty if it requires none.
Texts required_group(const Workpiece& piece, const Editor& editor);

}  // namespace clwhy::why
