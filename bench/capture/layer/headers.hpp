#pragma once

#include "capture/spool.hpp"

namespace clwhy::capture {

// Reads the headers that the source names, now, while they exist. The result builds in any folder that holds
// them side by side: it has no -I, and its directives have plain file names.
// `embedded` are those that the program gave as text.
ProgramRecord self_contained(const std::string& source, const std::string& options,
                             const std::map<std::string, std::string>& embedded = {});

}  // namespace clwhy::capture
