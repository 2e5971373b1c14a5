// Carries edits of a program's expanded text back to the files that it came from.
#pragma once

#include "diagnose/why/source/program.hpp"

namespace clwhy::why {

using FileEdits = std::map<std::filesystem::path, Edits>;

// Where an edit falls inside a macro's expansion.
enum class InMacros {
  edit_definition,  // if it replaces one token, and no other kernel uses the macro
  write_out,        // the expansion takes the place of the use
};

// For edits that would make a function wrong for its other callers. Throws Unsupported if it may have any.
void require_own_code(const Program& program, const Edits& edits);

void add_source_edits(const Program& program, const Edits& edits, InMacros in_macros, FileEdits& files);

}  // namespace clwhy::why
