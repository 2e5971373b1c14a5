// A stencil's tests and clamps at the borders go the same way for most blocks of outputs. One test of a
// block's corners shows that, and the block then runs without them, so that the compiler can merge its loads.
#pragma once

#include "diagnose/why/transforms/layout.hpp"

namespace clwhy::why {

class Interior {
 public:
  using Ids = std::array<std::string, 3>;

  // Without `is_wanted`, it settles nothing.
  Interior(const Workpiece& piece, const Layout& layout, const Editor& editor, bool is_wanted);

  [[nodiscard]] bool is_empty() const { return assumptions_.empty(); }

  // That the block from `first` to `last` lies in the interior.
  [[nodiscard]] Texts tests(const Ids& first, const Ids& last) const;

  // The tests and branches that go one way there, and the limits that a loop does not reach.
  [[nodiscard]] const std::set<const Node*>& settled() const { return settled_; }

  // The statements that run there, with the arms of the settled branches in their place.
  [[nodiscard]] Nodes live(const Nodes& statements) const;

  // Leaves out what is settled, and asks `rest` about everything else.
  [[nodiscard]] Substitution simplified(const Substitution& rest) const;

 private:
  // A value with the defines and the arguments as they are now, and its exact slopes.
  struct Line {
    double at_zero = 0;
    std::array<std::int64_t, 3> along{};
    std::map<const Node*, std::int64_t> by_loop;

    [[nodiscard]] bool moves() const { return along != decltype(along){} || !by_loop.empty(); }
    [[nodiscard]] Line plus(const Line& other, std::int64_t times) const;
  };

  // `low` is below `high`, or at most `high`.
  struct Assumption {
    const Node* low = nullptr;
    const Node* high = nullptr;
    bool is_strict = false;
    bool may_wrap = false;  // so it is tested at the opposite corner too
    Line room;              // high - low
  };

  void settle(const Node& node);
  void settle_end(const Node& end);
  void settle_comparison(const Node& test);
  void settle_clamp(const Node& call);
  [[nodiscard]] std::optional<Assumption> assumed(const Node& low, const Node& high, bool is_strict) const;
  [[nodiscard]] std::optional<Line> line_of(const Node& node) const;
  [[nodiscard]] std::optional<Line> line_of_operation(const Node& node) const;
  [[nodiscard]] bool is_known_at_head(const Node& node) const;
  [[nodiscard]] const Node* loop_counted_by(const Node& reference) const;
  [[nodiscard]] const Node* stand_in_for(const Node& node) const;
  [[nodiscard]] std::optional<bool> outcome_of(const Node& test) const;
  [[nodiscard]] bool is_dead(const Node& node) const;
  [[nodiscard]] std::string at_corner(const Assumption& assumption, int side, const Ids& first,
                                      const Ids& last) const;

  const Workpiece& piece_;
  const Layout& layout_;
  const Editor& editor_;
  Variables corrected_;  // as by `if (x < 0) x = 0;`, and so unchanged in the interior
  std::vector<Assumption> assumptions_;
  std::map<const Node*, bool> outcomes_;        // of comparisons
  std::map<const Node*, const Node*> winners_;  // of clamps
  std::set<const Node*> settled_;
};

}  // namespace clwhy::why
