// How a work-item that does the work of several runs their statements: it runs the loops that they share
// once, and each stretch between those for all of them in turn.
#pragma once

#include "diagnose/why/transforms/interior.hpp"

namespace clwhy::why {

struct Phase {
  enum class Role {
    shared,    // a loop or a branch that all take alike, with phases in it
    repeated,  // statements or variables' first values, once for each output along `along`
    value,     // the right side of a store, so that all loads come before the first store
    store,     // and then its left side
  };

  Role role = Role::repeated;
  Nodes nodes;
  Dimensions along;
  bool is_guarded = false;  // it must not run for an output past the end
  std::vector<std::vector<Phase>> arms;
};

class Phases {
 public:
  // With `clamps`, outputs past the end repeat the last one's work where that cannot be seen.
  Phases(const Workpiece& piece, const Layout& layout, const Interior& interior, Dimensions coarsened,
         bool clamps);

  [[nodiscard]] const std::vector<Phase>& all() const { return phases_; }

  // Those of the coarsened dimensions along which it differs.
  [[nodiscard]] Dimensions along(const Node& node) const;

  [[nodiscard]] Dimensions along_variable(const Node& variable) const;

  // Each phase that needs such a variable computes it again.
  [[nodiscard]] bool is_restated(const Node& variable) const;

  // It lives from one phase to another, and so needs an element for each output.
  [[nodiscard]] bool is_array(const Node& variable) const;

  // The one phase that uses a variable, if that can declare it too.
  [[nodiscard]] const Phase* home_of(const Node& variable) const;

 private:
  std::vector<Phase> divide(const Nodes& written, bool is_outermost);
  void note_writes(const Node& node, Dimensions along);
  void add(Phase phase, std::vector<Phase>& phases);
  [[nodiscard]] bool is_shared(const Node& statement) const;
  [[nodiscard]] bool needs_guard(const Node& node) const;
  [[nodiscard]] bool is_definition(const Node& statement) const;
  void find_homes(const std::vector<Phase>& phases, const Node* loop);
  void require_safe_to_clamp(const std::vector<Phase>& phases) const;

  const Workpiece& piece_;
  const Layout& layout_;
  const Interior& interior_;
  Dimensions coarsened_;
  bool clamps_;
  std::map<const Node*, Dimensions> repeated_;  // variables that a repeated phase writes
  std::optional<Variation> variation_;
  std::vector<Phase> phases_;
  std::map<const Node*, const Phase*> homes_;  // null for a variable with several
};

}  // namespace clwhy::why
