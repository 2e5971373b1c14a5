#pragma once

#include "cli/options.hpp"

namespace clwhy {

// --init: writes FILE.toml beside FILE.cl.
int write_first_experiment(const Options& options);

}  // namespace clwhy
