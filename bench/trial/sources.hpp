// Frees an experiment's source from its folder, so that it builds wherever the program runs.
#pragma once

#include <filesystem>

#include "describe/launch.hpp"

namespace clwhy::trial {

struct FreeSource {
  std::string text;
  std::string options;
};

// Its headers are copied into `folder`, which is new, and named by their full paths. The program's own
// unchanged headers, which may lie in its working folder, then cannot be taken for them.
FreeSource free_source(const Launch& launch, const std::string& options, const std::filesystem::path& folder);

}  // namespace clwhy::trial
