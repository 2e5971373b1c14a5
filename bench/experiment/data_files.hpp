// The files that fill a buffer or hold its right values: raw, or NumPy's .npy.
#pragma once

#include "experiment/experiment.hpp"

namespace clwhy {

using Fill = std::function<void(std::span<std::byte>)>;

// Refuses a file that does not suit the buffer. With `may_be_longer`, the buffer takes its start.
Fill from_file(const DataFile& file, const Buffer& buffer, bool may_be_longer);

}  // namespace clwhy
