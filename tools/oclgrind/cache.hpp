// What a work-group has touched of global memory, and how much of that its share of a cache still holds.
#pragma once

#include <bitset>
#include <list>

#include "code.hpp"

namespace clwhy {

class GroupCache {
 public:
  enum class Turn { first, neighbour, other };

  struct Outcome {
    double lines = 0;
    double missed_lines = 0;
    double missed_sectors = 0;
    double fresh_sectors = 0;
    double fresh_bytes = 0;
    double shared_sectors = 0;  // fresh ones that the first group touched too, if this is its neighbour
  };

  void begin_group(Turn turn, std::size_t capacity_in_lines);

  // Stores go past the cache. `touches` are the bytes that are really used.
  Outcome request(const std::vector<Touch>& touches, bool stores, const Model& model);

 private:
  struct Held {
    std::uint32_t sectors = 0;
    std::list<std::size_t>::iterator age;
  };

  // Returns the sectors that were missing.
  std::uint32_t fetch(std::size_t line, std::uint32_t sectors);

  Turn turn_ = Turn::first;
  std::size_t capacity_ = 0;
  std::list<std::size_t> by_age_;
  std::unordered_map<std::size_t, Held> held_;
  std::array<std::unordered_map<std::size_t, std::bitset<Model::kLineBytes>>, 2>
      touched_;  // by loads, by stores
  std::array<std::unordered_map<std::size_t, std::bitset<Model::kLineBytes>>, 2> touched_by_first_;
};

}  // namespace clwhy
