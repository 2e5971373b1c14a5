// Along which dimensions of the launch a value can differ between work-items.
#pragma once

#include <bitset>

#include "diagnose/why/analysis/effects.hpp"

namespace clwhy::why {

class Values;

using Dimensions = std::bitset<3>;

class Variation {
 public:
  // The work-items of the launch, those of one group, or those of all groups that have one local id.
  enum class Among { launch, group, groups };

  // The branches and tests in `ignored` count as alike for all. The variables in `given` vary at least so.
  Variation(const Values& values, Among among, std::set<const Node*> ignored = {},
            std::map<const Node*, Dimensions> given = {});

  // Of what an expression or a statement computes, and of which of its own branches it takes.
  [[nodiscard]] Dimensions of(const Node& node) const;
  [[nodiscard]] Dimensions of_variable(const Node& variable) const;

  // Of the way that a branch goes, or of how often a loop runs.
  [[nodiscard]] Dimensions of_decision(const Node& statement) const;

  // Of whether a node of the kernel's own function is reached.
  [[nodiscard]] Dimensions of_reaching(const Node& node) const;

 private:
  [[nodiscard]] Dimensions of_call(const Node& call) const;
  [[nodiscard]] Dimensions decided_between(const Node& node, const Node& scope) const;

  const Values& values_;
  const Kernel& kernel_;
  Among among_;
  std::set<const Node*> ignored_;
  std::map<const Node*, Dimensions> variables_;
};

}  // namespace clwhy::why
