// What NVIDIA's compiler needs, and what it tells.
#pragma once

#include "run/programs.hpp"

namespace clwhy {

// With -cl-kernel-arg-info, one kernel without parameters fails its whole program. These macros give each
// such kernel of `source` one.
std::string added_parameters(const std::string& source);
constexpr const char* kAddedParameter = "clwhy_unused";

// The log has each kernel's registers, also when the driver's cache served the program.
BuiltProgram build_with_register_counts(const Device& device, const std::string& source,
                                        const std::string& options);

std::optional<std::size_t> registers_in_log(const std::string& log, const std::string& kernel);

}  // namespace clwhy
