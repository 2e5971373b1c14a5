// Changes that gain nothing, and bring the text into a form that a step can work on.
#pragma once

#include "diagnose/why/analysis/dependence.hpp"
#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

// Writes out one level of a macro's use. The macros in its body keep their names.
void unfold_macro(const Origin& use, const Workpiece& piece, Draft& draft);

// Gives the kernel its own copy of a function that other code uses, by its position in the program.
void copy_function(std::size_t index, const Workpiece& piece, Draft& draft);

// Each of the rest throws a Preparation unless the kernel has that form already.

// A step that needs another launch works on a copy, so that a host which knows nothing of it keeps working.
void need_own_kernel(const Workpiece& piece);

// Definitions move between scopes, so a name must mean one thing wherever it is visible.
void need_distinct_names(const Workpiece& piece);

// Several work-items will share the parameters, so each changes a copy.
void need_unchanged_parameters(const Workpiece& piece);

// Pointers into one buffer are equal only until the kernel, or one that calls it, has moved them.
void need_testable(const Provisos& provisos, const Workpiece& piece);

// For the kernel's own copy, in which steps leave definitions behind.
void need_no_unused_variables(const Workpiece& piece);

}  // namespace clwhy::why
