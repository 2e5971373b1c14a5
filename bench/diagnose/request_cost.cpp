#include "diagnose/request_cost.hpp"

#include <algorithm>
#include <numeric>

#include "describe/size.hpp"

namespace clwhy {
namespace {

struct Stretch {
  std::size_t first = 0;
  std::size_t end = 0;
};

// The blocks of `unit` bytes that the lanes touch, as runs of neighbours.
std::vector<Stretch> runs_of(const Touches& touches, std::size_t unit) {
  std::vector<Stretch> each;
  each.reserve(touches.size());
  for (const Touch& touch : touches)
    each.push_back({touch.address / unit, ceil_div(touch.address + touch.bytes, unit)});
  std::ranges::sort(each, {}, &Stretch::first);
  std::vector<Stretch> joined;
  for (const Stretch& run : each) {
    if (joined.empty() || run.first > joined.back().end) joined.push_back(run);
    joined.back().end = std::max(joined.back().end, run.end);
  }
  return joined;
}

std::size_t length(const std::vector<Stretch>& runs, std::size_t unit = 1) {
  std::size_t units = 0;
  for (const Stretch& run : runs) units += ceil_div(run.end - run.first, unit);
  return units;
}

// A bank gives one word per pass, to any number of lanes.
std::size_t passes(const Touches& touches, std::size_t banks) {
  std::vector<std::size_t> words(banks);
  for (const Stretch& run : runs_of(touches, kBankBytes)) {
    for (std::size_t word = run.first; word < run.end; ++word) ++words[word % banks];
  }
  return std::ranges::max(words);
}

bool agree_in_pairs(const Touches& touches, std::size_t distance) {
  return std::ranges::all_of(touches, [&](const Touch& touch) {
    const auto partner = std::ranges::find(touches, touch.lane ^ distance, &Touch::lane);
    return partner == touches.end() || partner->address == touch.address;
  });
}

}  // namespace

std::size_t distinct_blocks(const Touches& touches, std::size_t unit) {
  return length(runs_of(touches, unit));
}

std::size_t straddled_sectors(const Touches& touches, std::size_t sector_bytes) {
  const std::size_t sectors = distinct_blocks(touches, sector_bytes);
  return sectors - std::min(sectors, length(runs_of(touches, 1), sector_bytes));
}

RequestCost global_cost(const Touches& touches, std::size_t sector_bytes) {
  return {static_cast<double>(distinct_blocks(touches, sector_bytes)),
          static_cast<double>(ceil_div(distinct_blocks(touches, 1), sector_bytes))};
}

// The banks serve as many lanes at once as one row of them has bytes for: half a warp at 8 bytes per lane, a
// quarter at 16. Wide loads whose lanes agree in pairs need half the bytes.
RequestCost local_cost(const Touches& touches, std::size_t banks, bool is_load) {
  const std::size_t words = ceil_div(touches.front().bytes, kBankBytes);
  const bool is_paired = is_load && words > 1 && (agree_in_pairs(touches, 1) || agree_in_pairs(touches, 2));
  const std::size_t together = std::max<std::size_t>(banks / words, 1) * (is_paired ? 2 : 1);
  std::vector<Touches> parts(std::ranges::max(touches, {}, &Touch::lane).lane / together + 1);
  for (const Touch& touch : touches) parts[touch.lane / together].push_back(touch);
  RequestCost cost;
  for (const Touches& part : parts) {
    cost.actual += static_cast<double>(passes(part, banks));
    cost.ideal += static_cast<double>(ceil_div(distinct_blocks(part, kBankBytes), banks));
  }
  return cost;
}

// It serves one address per pass.
RequestCost constant_cost(const Touches& touches) {
  return {static_cast<double>(ceil_div(distinct_blocks(touches, 1), touches.front().bytes)), 1};
}

Touches side_by_side(const std::vector<std::uint32_t>& addresses, std::size_t bytes) {
  Touches touches;
  touches.reserve(addresses.size());
  for (const std::uint32_t address : addresses) touches.push_back({touches.size(), address, bytes});
  return touches;
}

RequestCost traced_local_cost(const std::vector<std::uint32_t>& addresses, std::size_t bytes,
                              std::size_t lanes, std::size_t banks) {
  // Every piece of a wider access meets the banks as its first does.
  const std::size_t piece = std::gcd(bytes, kWidestAccess);
  const std::size_t pieces = bytes / piece;
  Touches touches = side_by_side(addresses, piece);
  RequestCost cost = local_cost(touches, banks, true);
  // Which lanes were idle is not known. A conflict must also hold if the active ones are spread evenly,
  // and then they are priced as a store, since the made-up gaps would pass for pairs that agree.
  if (touches.size() < lanes) {
    for (Touch& touch : touches) touch.lane = touch.lane * lanes / touches.size();
    const RequestCost spread = local_cost(touches, banks, false);
    if (spread.actual * cost.ideal < cost.actual * spread.ideal) cost = spread;
  }
  return {cost.actual * static_cast<double>(pieces), cost.ideal * static_cast<double>(pieces)};
}

}  // namespace clwhy
