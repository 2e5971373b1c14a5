// Where a kernel's source does floating-point arithmetic, and where it uses images.
#pragma once

#include "diagnose/why/subject.hpp"

namespace clwhy::why {

// Expressions that do so many operations each time that they are evaluated. A multiply-add is two, and a
// division or a function such as exp is one.
std::map<const Node*, std::size_t> flop_sites(const Kernel& kernel);

// The positions of the kernel's parameters that such a call may be given.
std::vector<std::size_t> images_of(const Node& call, const Kernel& kernel);

// native_exp, half_sqrt and their like.
bool is_approximation(const Node& node);

}  // namespace clwhy::why
