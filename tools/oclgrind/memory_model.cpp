#include "memory_model.hpp"

#include <algorithm>

namespace clwhy {
namespace {

struct Run {
  std::size_t first = 0;
  std::size_t end = 0;
};

std::size_t ceil_div(std::size_t value, std::size_t step) { return (value + step - 1) / step; }

// The blocks of `unit` bytes that the lanes touch, as runs of neighbours.
std::vector<Run> runs_of(const std::vector<Touch>& touches, std::size_t unit) {
  std::vector<Run> each;
  each.reserve(touches.size());
  for (const Touch& touch : touches)
    each.push_back({touch.address / unit, ceil_div(touch.address + touch.bytes, unit)});
  std::ranges::sort(each, {}, &Run::first);
  std::vector<Run> joined;
  for (const Run& run : each) {
    if (joined.empty() || run.first > joined.back().end) joined.push_back(run);
    joined.back().end = std::max(joined.back().end, run.end);
  }
  return joined;
}

std::size_t length(const std::vector<Run>& runs, std::size_t unit = 1) {
  std::size_t units = 0;
  for (const Run& run : runs) units += ceil_div(run.end - run.first, unit);
  return units;
}

// A bank gives one word per pass, to any number of lanes.
std::size_t passes(const std::vector<Touch>& touches, const Model& model) {
  std::vector<std::size_t> words(model.banks);
  for (const Run& run : runs_of(touches, Model::kBankBytes)) {
    for (std::size_t word = run.first; word < run.end; ++word) ++words[word % model.banks];
  }
  return std::ranges::max(words);
}

bool agree_in_pairs(const std::vector<Touch>& touches, std::size_t distance) {
  return std::ranges::all_of(touches, [&](const Touch& touch) {
    const auto partner = std::ranges::find(touches, touch.lane ^ distance, &Touch::lane);
    return partner == touches.end() || partner->address == touch.address;
  });
}

// The banks serve as many lanes at once as one row of them has bytes for: half a warp at 8 bytes per lane, a
// quarter at 16. Wide loads whose lanes agree in pairs need half the bytes.
void price_local(Access access, const std::vector<Touch>& touches, const Model& model, Requests& request) {
  const std::size_t words = ceil_div(touches.front().bytes, Model::kBankBytes);
  const bool is_paired =
      access == kLocalLoad && words > 1 && (agree_in_pairs(touches, 1) || agree_in_pairs(touches, 2));
  const std::size_t together = std::max<std::size_t>(model.banks / words, 1) * (is_paired ? 2 : 1);
  std::vector<std::vector<Touch>> parts(ceil_div(model.warp, together));
  for (const Touch& touch : touches) parts[touch.lane / together].push_back(touch);
  for (const std::vector<Touch>& part : parts) {
    request.cost += passes(part, model);
    request.least += ceil_div(length(runs_of(part, Model::kBankBytes)), model.banks);
  }
}

}  // namespace

Requests price(Access access, const std::vector<Touch>& touches, const Model& model) {
  const std::vector<Run> runs = runs_of(touches, 1);
  const std::size_t bytes = length(runs);
  Requests request{.count = 1, .bytes = static_cast<double>(bytes)};
  if (access == kLocalLoad || access == kLocalStore) {
    price_local(access, touches, model, request);
  } else if (access == kConstantLoad) {
    request.cost = ceil_div(bytes, touches.front().bytes);  // one address per pass
    request.least = 1;
  } else {
    const std::size_t sectors = length(runs_of(touches, model.sector));
    request.cost = sectors;
    request.least = ceil_div(bytes, model.sector);
    request.straddled = sectors - std::min(sectors, length(runs, model.sector));
  }
  return request;
}

bool is_one_address(const std::vector<Touch>& touches) {
  return std::ranges::count(touches, touches.front().address, &Touch::address) == std::ssize(touches);
}

std::map<std::size_t, double> serial_atomics(const std::vector<Touch>& touches, const Model& model) {
  std::map<std::size_t, double> by_address;
  for (const Touch& touch : touches) ++by_address[touch.address];
  if (is_one_address(touches)) by_address.begin()->second = 1;
  std::map<std::size_t, double> by_sector;
  for (const auto& [address, count] : by_address)
    by_sector[address / model.sector] = std::max(by_sector[address / model.sector], count);
  std::map<std::size_t, double> by_line;
  for (const auto& [sector, count] : by_sector) by_line[sector * model.sector / Model::kLineBytes] += count;
  return by_line;
}

double private_requests(const std::vector<Touch>& touches) {
  return static_cast<double>(length(runs_of(touches, Model::kBankBytes)));
}

}  // namespace clwhy
