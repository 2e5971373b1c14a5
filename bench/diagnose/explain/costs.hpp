// What things cost on the GPU that --explain models.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "diagnose/explain/counts.hpp"

namespace clwhy {

// Times are in seconds of the whole device. The defaults are an H100's; docs/explain.md says where each is
// from.
struct Costs {
  std::string device = "an NVIDIA H100";
  double units = 132;
  double flops = 64.7e12;
  double memory_rate = 3021e9;  // in bytes per second
  double cache_rate = 8277e9;
  double cache_bytes = 32 << 20;
  double launch = 5.28e-6;
  double group_start = 0.601e-9;
  double wait = 411e-9;           // for a load that misses, with nothing else to do
  double local_word = 0.123e-12;  // a pass takes one for each bank
  double loaded_line = 8.13e-12;  // scattered ones, from the last cache
  double stored_line = 18.2e-12;
  double atomic = 0.732e-9;  // of those that queue at one line

  // In passes of local memory, for each address in a request. At 0, the cache of global memory serves them.
  double table_passes = 1.93;
  double argument_passes = 0;

  // In FMAs of a warp.
  std::array<double, kOperations> slots{1,    1,    1.93, 6.59, 58,  91.3, 31,  10.3,
                                        7.38, 7.39, 7.76, 20,   120, 3.87, 3.87};
};

// Those that a result file has rows for. It throws nlohmann's exceptions at a damaged one.
Costs costs_in(const nlohmann::json& run);

}  // namespace clwhy
