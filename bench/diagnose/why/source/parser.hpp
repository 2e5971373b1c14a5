// Parses with libclang in a process of its own, which keeps its LLVM apart from the drivers'.
#pragma once

#include "diagnose/why/source/syntax.hpp"
#include "run/worker.hpp"

namespace clwhy::why {

class Parser {
 public:
  // Refuses, and says what to install, if there is no libclang.
  Parser();

  // Throws a Failure.
  Parsed parse(const ParseRequest& request);

 private:
  Worker worker_;
};

// In the calling process.
Parsed parse_with_libclang(const ParseRequest& request);

}  // namespace clwhy::why
