#pragma once

#include "explain/counts.hpp"
#include "harness/session.hpp"
#include "harness/watchdog.hpp"
#include "output/results.hpp"

namespace clwhy {

struct Options {
  bool list_devices = false;
  std::string device;
  std::string kernels;  // empty: those that suit the device
  bool cold = false;
  std::filesystem::path experiment;  // empty: the built-in fixtures
  bool check = false;
  bool explain = false;
  std::filesystem::path explain_out;
  Model model;
  std::vector<std::string> arguments;  // as given, to start the program again under the simulator
  Settings settings;                   // but for what depends on the device
  SessionOptions session;
  watchdog::Limits limits;

  // Those of Google Benchmark's flags that need more care than it gives them.
  std::string filter;
  bool list_cases = false;
  bool interleave = false;
  std::size_t repetitions = 1;
  std::optional<double> min_seconds;
  Format format = Format::console;
  Format out_format = Format::json;
  std::filesystem::path out;
};

// Also initialises Google Benchmark. Gives nothing once it has answered --help or --version.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace clwhy
