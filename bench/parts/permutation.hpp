#pragma once

#include <bit>

#include "parts/effect.hpp"

namespace clwhy {

// A copy in which one side, "read" or "write", goes through place(i) and the other stays contiguous.
// Every element still moves once, so the useful bytes are the same for any order.
template <class Place>
ProblemPtr permuted_copy(const std::string& side, std::size_t count, std::size_t group, Place place) {
  const auto rule = [reads = side == "read", place](std::span<float> in, std::span<float> out) {
    for (std::size_t i = 0; i < out.size(); ++i) out[reads ? i : place(i)] = in[reads ? place(i) : i];
  };
  return sized(in_to_out<float>(input<float>("in", count), count, rule), group);
}

// A power of two, so that an index wraps round with a mask, and longer than any stride or offset.
inline std::size_t permutation_count(Suite& suite) {
  constexpr std::size_t kFewest = 256;
  constexpr Load kRandomWrites{.memory_ms = 2.3, .buffer_mib = 128};
  return std::bit_ceil(
      std::max(element_count(suite, {.gpu = 32 * kMebi, .cpu = 16 * kMebi, .load = kRandomWrites}), kFewest));
}

}  // namespace clwhy
