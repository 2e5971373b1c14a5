#pragma once

#include "select/case_request.hpp"

namespace clwhy {

struct CheckRequest {
  CaseRequest cases;
  std::vector<std::string> command_line;  // as given, to start the program again under the simulator
};

// --check: verifies the chosen cases under Oclgrind, and prints what it finds. Returns the run's status.
int check(CheckRequest request);

}  // namespace clwhy
