// Leaves a source with the functions that one kernel needs, each used in one way.
#pragma once

#include "diagnose/why/source/syntax.hpp"
#include "diagnose/why/source/text.hpp"

namespace clwhy::why {

// Kernels that it calls become plain functions. Throws a Failure if there is no such kernel.
Text with_one_kernel(const Text& text, const Node& root, const std::string& kernel);

// Gives each call of a function that takes pointers a copy of its own, so that an access in it reaches one
// buffer. Returns whether it changed anything; the copies can then share helpers in turn.
bool copy_shared_helpers(Text& text, const Node& root, std::size_t& copies);

}  // namespace clwhy::why
