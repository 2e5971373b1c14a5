// What the curves say of a device. It knows no device by name, and leaves out what they do not show.
#pragma once

#include "gauge/curves.hpp"

namespace clwhy {

struct Level {
  double bytes = 0;
  double latency_ns = 0;
  std::optional<double> read_gbps;
};

struct Description {
  std::optional<std::size_t> simd_width;
  std::optional<std::size_t> bank_count;
  std::optional<std::size_t> line_bytes;
  std::optional<std::size_t> fetch_bytes;
  std::vector<Level> caches;    // the nearest first
  std::optional<Level> memory;  // whatever serves the largest ring
  std::optional<double> local_latency_ns;
  std::optional<double> constant_latency_ns;
  std::optional<double> fma_latency_ns;
  std::optional<double> items_to_fill;
};

Description infer(const Curves& curves);

}  // namespace clwhy
