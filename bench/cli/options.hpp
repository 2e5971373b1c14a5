// The command line, as it was given. Nothing outside cli/ sees it: requests.hpp gives each mode its part.
#pragma once

#include "capture/request.hpp"
#include "diagnose/explain/explain.hpp"
#include "timing/timing.hpp"
#include "trial/trial.hpp"

namespace clwhy {

struct Options {
  std::vector<std::string> command_line;  // up to the two dashes
  std::vector<std::string> program;       // after them

  // The flags that choose a mode, beside --capture, --try and --init.
  bool lists_devices = false;
  bool describes = false;
  bool checks = false;
  bool explains = false;
  bool asks_why = false;

  // What several modes take.
  CaseRequest cases;
  TuningOptions tuning;
  bool time_wrong = false;

  // What one mode takes. These requests still lack the fields above.
  TimingRequest timing;
  ExplainRequest explain;
  why::WhyRequest why;
  capture::CaptureRequest capture;
  trial::TrialRequest trial;
  std::filesystem::path init;
  std::filesystem::path describe_out;
};

// Also initialises Google Benchmark. Gives nothing once it has answered --help or --version.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace clwhy
