#pragma once

#include "experiment/experiment.hpp"

namespace clwhy {

// The buffer at one point of the sweep. In a reduced experiment, an input takes the start of its file,
// and a file of expected values does not apply.
Buffer make_buffer(const BufferSpec& spec, const Bindings& scope, bool is_reduced);

}  // namespace clwhy
