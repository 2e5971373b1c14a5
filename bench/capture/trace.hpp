// --capture_trace: the run's first events, in Chrome's trace format.
#pragma once

#include "capture/board.hpp"

namespace clwhy::capture {

std::string as_trace(const Board& board);

}  // namespace clwhy::capture
