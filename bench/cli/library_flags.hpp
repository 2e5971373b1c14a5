// Google Benchmark's flags. Left to the library, a mistake in any of these ends with exit code 0, or
// truncates the output file.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/options.hpp"

namespace clwhy {

struct LibraryFlags {
  std::string min_time;
  std::string time_unit;
  bool interleave = false;
};

void add_library_flags(CLI::App& app, Options& options, LibraryFlags& flags);

// Once they are parsed. `others` are the words that no flag of ours took.
void initialise_library(Options& options, const LibraryFlags& flags, std::vector<std::string> others);

}  // namespace clwhy
