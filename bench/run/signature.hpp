// Holds the arguments of a user's launch against the kernel's own parameters.
#pragma once

#include "run/programs.hpp"

namespace clwhy {

struct Match {
  std::map<std::size_t, RawValue> values;            // by position, in the type that the kernel declares
  std::map<std::string, std::string> written_types;  // what the kernel takes each output to be an array of
};

// Throws a Failure that names the argument if anything does not fit.
Match match_signature(const Launch& launch, const std::vector<Buffer>& buffers, Programs& programs);

}  // namespace clwhy
