#include "diagnose/why/source/syntax.hpp"

#include <algorithm>

namespace clwhy::why {

const Node* Node::enclosing(Kind wanted) const {
  const Node* above = parent;
  while (above != nullptr && above->kind != wanted) above = above->parent;
  return above;
}

void Node::each(const std::function<void(const Node&)>& visit) const {
  visit(*this);
  for (const Node& child : children) child.each(visit);
}

bool Node::has(const std::function<bool(const Node&)>& test) const {
  return test(*this) || std::ranges::any_of(children, [&](const Node& child) { return child.has(test); });
}

void Node::link() {
  for (Node& child : children) {
    child.parent = this;
    child.link();
  }
}

}  // namespace clwhy::why
