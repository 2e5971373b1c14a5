#include "pitch.hpp"

#include <optional>

#include "memory_model.hpp"

namespace clwhy {
namespace {

using Tallies = std::vector<const Tally*>;

// Of a flat array: the commonest jump between neighbouring lanes, in the requests that have a conflict.
std::size_t guessed_row_bytes(const Tallies& tallies) {
  std::map<std::size_t, double> jumps;
  for (const Tally* tally : tallies) {
    for (const std::vector<Touch>& request : tally->samples) {
      for (std::size_t lane = 1; lane < request.size(); ++lane) {
        if (request[lane].address > request[lane - 1].address + 2 * tally->target->element_bytes)
          jumps[request[lane].address - request[lane - 1].address] +=
              tally->use.requests.cost - tally->use.requests.least;
      }
    }
  }
  return jumps.empty() ? 0 : std::ranges::max_element(jumps, {}, &decltype(jumps)::value_type::second)->first;
}

// Passes over the ideal, with each row so much longer.
double ways_with(const Tallies& tallies, std::size_t row_bytes, std::size_t padding, const Model& model) {
  Requests total;
  for (const Tally* tally : tallies) {
    for (std::vector<Touch> request : tally->samples) {
      for (Touch& touch : request) touch.address += touch.address / row_bytes * padding;
      total.add(price(tally->use.direction == Direction::load ? kLocalLoad : kLocalStore, request, model),
                tally->use.requests.count / static_cast<double>(tally->samples.size()));
    }
  }
  return total.cost / total.least;
}

std::optional<Pitch> better_pitch(const Tallies& tallies, const Model& model) {
  const Target& array = *tallies.front()->target;
  const std::size_t row_bytes = array.row_bytes > 0 ? array.row_bytes : guessed_row_bytes(tallies);
  if (row_bytes == 0) return std::nullopt;
  std::size_t step = array.element_bytes;  // wider accesses have to stay aligned
  for (const Tally* tally : tallies) step = std::max(step, tally->samples.front().front().bytes);
  Pitch best{row_bytes / array.element_bytes, 0, ways_with(tallies, row_bytes, 0, model)};
  for (std::size_t padding = step; padding < model.banks * kBankBytes; padding += step) {
    const double ways = ways_with(tallies, row_bytes, padding, model);
    if (ways < 0.9 * best.ways) best = {best.now, (row_bytes + padding) / array.element_bytes, ways};
  }
  return best.better > 0 ? std::optional(best) : std::nullopt;
}

}  // namespace

std::map<std::string, Pitch> better_pitches(const std::vector<Tally*>& tallies, const Model& model) {
  std::map<std::string, Tallies> by_array;
  for (const Tally* tally : tallies) {
    if (!tally->samples.empty()) by_array[tally->use.buffer].push_back(tally);
  }
  std::map<std::string, Pitch> pitches;
  for (const auto& [name, own] : by_array) {
    const auto has_conflict = [](const Tally* tally) {
      return tally->use.requests.cost > tally->use.requests.least;
    };
    if (std::ranges::none_of(own, has_conflict)) continue;
    if (const std::optional<Pitch> pitch = better_pitch(own, model)) pitches[name] = *pitch;
  }
  return pitches;
}

}  // namespace clwhy
