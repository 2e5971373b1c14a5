#pragma once

#include "diagnose/why/source/edit.hpp"

namespace clwhy::why {

// For `patch -p1`. New lines end as the file's own do.
std::string unified_diff(const std::string& name, std::string_view text, const Edits& edits);

}  // namespace clwhy::why
