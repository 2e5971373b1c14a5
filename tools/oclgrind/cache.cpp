#include "cache.hpp"

#include <bit>

namespace clwhy {
namespace {

using Bytes = std::bitset<Model::kLineBytes>;

std::uint32_t sectors_of(const Bytes& bytes, const Model& model) {
  const Bytes one = ~Bytes() >> (Model::kLineBytes - model.sector);
  std::uint32_t sectors = 0;
  for (std::size_t sector = 0; sector * model.sector < Model::kLineBytes; ++sector)
    sectors |= ((bytes >> (sector * model.sector)) & one).any() ? 1U << sector : 0;
  return sectors;
}

std::map<std::size_t, Bytes> by_line(const std::vector<Touch>& touches) {
  std::map<std::size_t, Bytes> lines;
  for (const Touch& touch : touches) {
    for (std::size_t at = touch.address, end = at + touch.bytes; at < end;) {
      const std::size_t offset = at % Model::kLineBytes;
      const std::size_t count = std::min(end - at, Model::kLineBytes - offset);
      lines[at / Model::kLineBytes] |= (~Bytes() >> (Model::kLineBytes - count)) << offset;
      at += count;
    }
  }
  return lines;
}

}  // namespace

void GroupCache::begin_group(Turn turn, std::size_t capacity_in_lines) {
  if (turn_ == Turn::first) touched_by_first_ = touched_;
  turn_ = turn;
  capacity_ = capacity_in_lines;
  by_age_.clear();
  held_.clear();
  touched_ = {};
}

std::uint32_t GroupCache::fetch(std::size_t line, std::uint32_t sectors) {
  const auto [entry, is_new] = held_.try_emplace(line);
  Held& held = entry->second;
  if (!is_new) by_age_.erase(held.age);
  held.age = by_age_.insert(by_age_.end(), line);
  const std::uint32_t missing = sectors & ~held.sectors;
  held.sectors |= sectors;
  if (held_.size() > capacity_) {
    held_.erase(by_age_.front());
    by_age_.pop_front();
  }
  return missing;
}

GroupCache::Outcome GroupCache::request(const std::vector<Touch>& touches, bool stores, const Model& model) {
  Outcome outcome;
  const auto& by_first = touched_by_first_.at(stores ? 1 : 0);
  for (const auto& [line, bytes] : by_line(touches)) {
    const std::uint32_t sectors = sectors_of(bytes, model);
    const std::uint32_t missing = stores ? sectors : fetch(line, sectors);
    Bytes& before = touched_.at(stores ? 1 : 0)[line];
    const std::uint32_t fresh = sectors & ~sectors_of(before, model);
    outcome.lines += 1;
    outcome.missed_lines += missing != 0 ? 1 : 0;
    outcome.missed_sectors += std::popcount(missing);
    outcome.fresh_sectors += std::popcount(fresh);
    outcome.fresh_bytes += static_cast<double>((bytes & ~before).count());
    before |= bytes;
    if (turn_ == Turn::neighbour && by_first.contains(line))
      outcome.shared_sectors += std::popcount(fresh & sectors_of(by_first.at(line), model));
  }
  return outcome;
}

}  // namespace clwhy
