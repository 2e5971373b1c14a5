// What --explain learns of one case.
#pragma once

#include "diagnose/explain/counts.hpp"
#include "diagnose/findings/finding.hpp"

namespace clwhy {

struct AccessNames {
  const char* key;
  const char* words;
  const char* unit;
};

constexpr std::array<AccessNames, kAccesses.size()> kAccessNames{{
    {"global_load", "global loads", "sectors"},
    {"global_store", "global stores", "sectors"},
    {"local_load", "local loads", "passes"},
    {"local_store", "local stores", "passes"},
    {"constant_load", "constant loads", "passes"},
}};

// One launch. Counts are scaled from the groups that ran to all of them.
struct KernelCounts {
  std::string name;
  std::vector<std::size_t> group;
  bool is_group_assumed = false;  // the launch leaves it to the driver
  std::size_t group_items = 0;
  std::size_t groups = 0;
  std::size_t groups_run = 0;
  bool cut_short = false;
  std::map<SourceLine, Counts> lines;
  Counts total;
  std::size_t repeats = 1;  // the counts are of the first
  bool skips_trips = false;
  bool has_relaxed_math = false;
  double imbalance = 1;
  double slowest_group = 1;
  double local_bytes = 0;
  std::vector<Use> uses;
  std::map<std::string, Pitch> pitches;
  std::string unknown_indices;  // a buffer that steers it, and that a sampled launch wrote only in part

  [[nodiscard]] double items() const {
    return static_cast<double>(groups) * static_cast<double>(group_items);
  }
  [[nodiscard]] bool is_whole() const { return groups_run == groups && !cut_short && !skips_trips; }
};

struct Explanation {
  std::string name;
  std::vector<KernelCounts> kernels;
  std::vector<Finding> findings;  // the worst first
  double seconds = 0;             // estimated, as the bound is
  std::string bound;
  std::string unknown;  // why the counts do not tell all, and what to change
  std::map<std::string, std::vector<std::string>> sources;  // each file's lines

  [[nodiscard]] bool has_major_finding() const {
    return !findings.empty() && !findings.front().standing.is_minor;
  }
  [[nodiscard]] std::string source_at(const SourceLine& place) const {
    const auto file = sources.find(place.file);
    const bool is_known = file != sources.end() && place.line >= 1 && place.line <= file->second.size();
    return is_known ? file->second[place.line - 1] : "";
  }
};

inline double active_share(const Counts& counts, const Model& model) {
  return counts.instructions > 0 ? counts.active / counts.instructions / static_cast<double>(model.warp) : 1;
}

// Values loaded from global memory for each one stored there; 0 if none is stored.
inline double loads_an_output(const Counts& counts) {
  const double outputs = counts.requests[kGlobalStore].values;
  return outputs > 0 ? counts.requests[kGlobalLoad].values / outputs : 0;
}

// Leaves out the lines that only compute, with most of their lanes.
inline bool is_worth_showing(const Counts& line) {
  double notable = line.doubles + line.divisions + line.barriers + line.atomics + line.pixels;
  for (const Requests& requests : line.requests) notable += requests.count;
  return notable > 0 || line.masked >= line.active;
}

}  // namespace clwhy
