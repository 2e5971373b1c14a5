// Reads the log of a build that failed.
#pragma once

#include "run/device.hpp"

namespace clwhy {

// Some compilers ignore #line in their logs: they use their own name for the file, and count the lines that
// were put in front of it.
std::string at_own_lines(std::string log, const std::string& own_name, const std::string& file,
                         std::ptrdiff_t lines_in_front);

// What the device lacks, if that is why the build failed.
std::optional<std::string> lack_behind(const std::string& log, const std::string& options,
                                       const Device& device);

}  // namespace clwhy
