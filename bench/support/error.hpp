#pragma once

#include <stdexcept>

namespace clwhy {

// The run cannot start as asked: nothing is measured and nothing is written.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// This device cannot run a case. The case is skipped and the run goes on.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A case is wrong or does not build. The run goes on, and exits non-zero.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// It runs, and does not verify.
struct WrongResult : Failure {
  using Failure::Failure;
};

// The user ended the run with this signal.
struct Interrupted {
  int signal = 0;
};

}  // namespace clwhy
