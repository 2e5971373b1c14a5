// What every mode writes to the terminal.
#pragma once

#include <string>
#include <vector>

#include "run/supervisor.hpp"

namespace clwhy {

// Writes to stdout at once. A failure does not stop the run, whose results may be going to a file too.
void say(const std::string& text);

// Refuses if anything that was written to stdout did not arrive.
void require_stdout_written();

// Keeps one line on a terminal's stderr. Empty text clears it.
void show_progress(const std::string& text);

// On stderr, each error once, with the other cases that met it.
void report_failures(const std::vector<FailedCase>& failures);

}  // namespace clwhy
