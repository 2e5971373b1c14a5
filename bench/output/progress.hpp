#pragma once

#include <unistd.h>

#include <iostream>
#include <string>

namespace clwhy {

// Keeps one line on a terminal's stderr. Empty text clears it.
inline void show_progress(const std::string& text) {
  constexpr std::size_t kNarrowestTerminal = 79;  // a line that wraps could not be cleared
  if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\033[K" << text.substr(0, kNarrowestTerminal) << std::flush;
}

}  // namespace clwhy
