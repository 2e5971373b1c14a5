#pragma once

#include "select/case_request.hpp"

namespace clwhy {

struct ExplainRequest {
  CaseRequest cases;
  std::vector<std::string> command_line;  // as given, to start the program again under the simulator
  std::filesystem::path out;
  std::filesystem::path device_file;               // it describes the device to model
  std::map<std::string, std::size_t> model_flags;  // those that were given, by their names
};

// --explain: counts what the chosen cases would cost a GPU, line by line. Returns the run's status;
// a finding is no failure.
int explain(ExplainRequest request);

}  // namespace clwhy
