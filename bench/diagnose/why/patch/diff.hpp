#pragma once

#include <string>

namespace clwhy::why {

// For `patch -p1` in the folder that `name` starts from.
std::string unified_diff(const std::string& name, const std::string& old_text, const std::string& new_text);

}  // namespace clwhy::why
