#pragma once

#include "diagnose/explain/counts.hpp"
#include "measure/tuner.hpp"
#include "run/watchdog.hpp"

namespace clwhy {

enum class Format { console, json, csv };

struct CaptureOptions {
  std::filesystem::path folder;  // empty: nothing is captured
  std::vector<std::string> command;
  std::string filter;
  std::size_t limit_mib = 1024;
};

struct Options {
  bool list_devices = false;
  std::string device;
  std::string kernels;  // empty: those that suit the device
  bool cold = false;
  std::optional<Speed> size_for;      // in place of a GPU's measured speed
  std::filesystem::path experiment;   // empty: the built-in fixtures
  std::vector<std::string> settings;  // NAME=VALUE, for the experiment
  bool time_wrong = false;
  std::filesystem::path init;
  CaptureOptions capture;
  bool describe = false;
  std::filesystem::path describe_out;
  bool check = false;
  bool explain = false;
  std::filesystem::path explain_out;
  std::filesystem::path explain_device;
  std::map<std::string, std::size_t> model_flags;  // those that were given, by their names
  Model model;                                     // from both
  bool why = false;
  std::filesystem::path why_out;
  std::filesystem::path why_patch;
  double why_budget = 0;               // 0: a fixed time for each case
  std::vector<std::string> arguments;  // as given, to start the program again under the simulator
  Setup setup;                         // but for what depends on the device
  std::filesystem::path kernel_dir;
  TuningOptions tuning;
  watchdog::Limits limits;

  // Those of Google Benchmark's flags that need more care than it gives them.
  std::string filter;
  bool list_cases = false;
  bool interleave = false;
  bool has_time_unit = false;
  std::size_t repetitions = 1;
  std::optional<double> min_seconds;
  Format format = Format::console;
  Format out_format = Format::json;
  std::filesystem::path out;
};

// Also initialises Google Benchmark. Gives nothing once it has answered --help or --version.
std::optional<Options> parse_options(int argc, char** argv);

// Refuses if an output flag names one of these files.
void require_inputs_kept(const Options& options, const std::vector<std::filesystem::path>& inputs);

}  // namespace clwhy
