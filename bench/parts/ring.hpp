// The data of a pointer chase.
#pragma once

#include <algorithm>
#include <random>

#include "describe/problem.hpp"

namespace clwhy {

// Nodes that are visited once each, in random order, starting from word 0.
struct Ring {
  static constexpr std::size_t kWordBytes = sizeof(std::uint32_t);

  std::size_t nodes;
  std::size_t node_bytes;
  // If not 0, a node is two visits: to a random word, and to the one whose address differs in this bit.
  std::size_t pair_bytes = 0;

  [[nodiscard]] std::size_t node_words() const { return node_bytes / kWordBytes; }
  [[nodiscard]] std::size_t words() const { return nodes * node_words(); }

  void fill(std::span<std::uint32_t> ring) const {
    std::mt19937 random(nodes);
    std::vector<std::uint32_t> starts(nodes);
    for (std::size_t node = 1; node < nodes; ++node)
      starts[node] = node * node_words() + (pair_bytes > 0 ? random() % node_words() : 0);
    std::shuffle(starts.begin() + 1, starts.end(), random);
    std::ranges::fill(ring, 0);
    for (std::size_t place = 0; place < nodes; ++place) {
      const std::uint32_t first = starts[place];
      const std::uint32_t last = first ^ (pair_bytes / kWordBytes);
      ring[first] = last;
      ring[last] = starts[(place + 1) % nodes];
      if (pair_bytes == 0) ring[first + 1] = place;
    }
  }

  [[nodiscard]] Buffer as_input() const {
    return input<std::uint32_t>("ring", words(),
                                [ring = *this](std::span<std::uint32_t> words) { ring.fill(words); });
  }
};

}  // namespace clwhy
