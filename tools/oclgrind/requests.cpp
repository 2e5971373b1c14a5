#include "requests.hpp"

#include <numeric>
#include <utility>

#include "memory_model.hpp"
#include "simulator.hpp"

namespace clwhy {
namespace {

constexpr double kWaitOfAHit = 0.07;
constexpr std::size_t kMostSamples = 8;

const Target* target_in(const Site& site, unsigned address_space, Direction direction) {
  const Target* found = nullptr;
  for (const Target& target : site.targets) {
    // Constant memory is a part of global memory here, and a generic pointer can be anything.
    const unsigned own = target.address_space == oclgrind::AddrSpaceConstant
                             ? unsigned{oclgrind::AddrSpaceGlobal}
                             : target.address_space;
    const bool fits = own == address_space || own > oclgrind::AddrSpaceLocal;
    if (fits && (found == nullptr || direction == Direction::load)) found = &target;
  }
  return found;
}

Space space_of(const Target& target, unsigned address_space) {
  if (target.address_space == oclgrind::AddrSpaceConstant)
    return target.is_table ? Space::constant_table : Space::constant_argument;
  return address_space == oclgrind::AddrSpaceLocal     ? Space::local
         : address_space == oclgrind::AddrSpacePrivate ? Space::private_array
                                                       : Space::global;
}

RequestKind access_of(const Use& use) {
  const bool loads = use.direction == Direction::load;
  if (use.space == Space::global) return loads ? kGlobalLoad : kGlobalStore;
  return use.space != Space::local ? kConstantLoad : loads ? kLocalLoad : kLocalStore;
}

// One request for each piece of the width that the instruction can move at once.
std::vector<std::vector<Touch>> pieces_of(const std::vector<Touch>& touches, std::size_t width) {
  std::vector<std::vector<Touch>> requests;
  for (std::size_t offset = 0;; offset += width) {
    std::vector<Touch> pieces;
    for (const Touch& touch : touches) {
      if (offset < touch.bytes)
        pieces.push_back({touch.lane, touch.address + offset, std::min(width, touch.bytes - offset)});
    }
    if (pieces.empty()) return requests;
    requests.push_back(std::move(pieces));
  }
}

std::vector<Touch> used_parts(const std::vector<Touch>& pieces, std::uint64_t unused_words) {
  if (unused_words == 0) return pieces;
  std::vector<Touch> used;
  for (const Touch& piece : pieces) {
    for (std::size_t word = 0; 4 * word < piece.bytes; ++word) {
      if (((unused_words >> word) & 1U) == 0) used.push_back({piece.lane, piece.address + 4 * word, 4});
    }
  }
  return used;
}

struct RequestCounter {
  Site& site;
  Tally& tally;
  double weight;
  GroupCache& cache;
  const Model& model;

  double through_cache(const std::vector<Touch>& touches) const {
    Use& use = tally.use;
    const GroupCache::Outcome outcome = cache.request(touches, use.direction != Direction::load, model);
    use.lines += weight * outcome.lines;
    use.missed_lines += weight * outcome.missed_lines;
    use.missed_sectors += weight * outcome.missed_sectors;
    use.fresh_sectors += weight * outcome.fresh_sectors;
    use.fresh_bytes += weight * outcome.fresh_bytes;
    tally.shared_sectors += weight * outcome.shared_sectors;
    return use.direction != Direction::load ? 0 : site.wait * (outcome.missed_lines > 0 ? 1 : kWaitOfAHit);
  }

  void atomics(const std::vector<Touch>& touches) const {
    Requests request{.count = 1, .least = 1, .values = static_cast<double>(touches.size())};
    if (tally.use.space == Space::local) {
      std::vector<double> banks(model.banks);
      for (const Touch& touch : touches) ++banks[touch.address / kBankBytes % model.banks];
      request.cost = is_one_address(touches) ? 1 : std::ranges::max(banks);
    } else {
      through_cache(touches);
      for (const auto& [line, count] : serial_atomics(touches, model)) {
        tally.in_this_group[line] += count;
        request.cost += count;
      }
    }
    tally.use.requests.add(request, weight);
  }

  // Returns the wait.
  double plain(const std::vector<Touch>& touches, const oclgrind::Memory& memory) const {
    Use& use = tally.use;
    double wait = 0;
    std::uint64_t unused = site.unused_words;
    for (std::vector<Touch>& pieces : pieces_of(touches, site.access_bytes)) {
      Requests request = price(access_of(use), pieces, model);
      request.split = site.access_bytes < std::min(touches.front().bytes, kWidestAccess) ? 1 : 0;
      for (const Touch& piece : pieces)
        request.values += static_cast<double>(piece.bytes) / static_cast<double>(site.value_bytes);
      site.counts.requests[access_of(use)].add(request, weight);
      use.requests.add(request, weight);
      use.broadcasts += request.bytes == static_cast<double>(pieces.front().bytes) ? weight : 0;
      if (use.space == Space::global || use.space == Space::constant_argument)
        wait = std::max(wait, through_cache(used_parts(pieces, unused)));
      unused >>= site.access_bytes / 4;
      if (use.space != Space::local || tally.samples.size() >= kMostSamples) continue;
      for (Touch& piece : pieces) piece.address = memory.extractOffset(piece.address);
      tally.samples.push_back(pieces);
    }
    use.waits += weight * wait;
    return wait;
  }
};

Tally& tally_for(Site& site, const Target& target, const Seen& first) {
  const Space space = space_of(target, first.memory->getAddressSpace());
  const auto [entry, is_new] = site.tallies.try_emplace({space, first.direction});
  if (is_new) {
    const bool is_valid = first.memory->isAddressValid(first.touch.address);
    entry->second = {
        .use = {.place = site.place,
                .buffer = target.name,
                .space = space,
                .direction = first.direction,
                .buffer_id = first.memory->extractBuffer(first.touch.address),
                .buffer_bytes =
                    is_valid ? static_cast<double>(first.memory->getBuffer(first.touch.address)->size) : 0,
                .is_gather = target.is_gather,
                .is_member = target.is_member,
                .steers = site.gives_index || site.gives_condition,
                .is_in_loop = site.loop != nullptr},
        .target = &target};
  }
  return entry->second;
}

}  // namespace

double count_requests(const std::vector<Seen>& seen, Site& site, double weight, LastAddresses& last,
                      GroupCache& cache, const Model& model) {
  std::map<std::pair<unsigned, Direction>, std::pair<const Seen*, std::vector<Touch>>> kinds;
  for (const Seen& one : seen) {
    kinds.try_emplace({one.memory->getAddressSpace(), one.direction}, &one, std::vector<Touch>{})
        .first->second.second.push_back(one.touch);
  }
  double wait = 0;
  for (const auto& [kind, all] : kinds) {
    const auto& [first, touches] = all;
    const Target* target = target_in(site, kind.first, kind.second);
    if (target == nullptr || (kind.first == oclgrind::AddrSpacePrivate && !target->is_indexed)) continue;
    Tally& tally = tally_for(site, *target, *first);
    const double before = tally.use.requests.count;
    const RequestCounter counter{site, tally, weight, cache, model};
    if (tally.use.space == Space::private_array) {
      tally.use.requests.add({.count = 1, .cost = private_requests(touches), .least = 1}, weight);
    } else if (kind.second == Direction::atomic) {
      counter.atomics(touches);
    } else {
      wait += counter.plain(touches, *first->memory);
    }
    const std::size_t hash =
        std::accumulate(touches.begin(), touches.end(), std::size_t{1},
                        [](std::size_t sum, const Touch& touch) { return sum * 1000003 + touch.address; });
    if (std::exchange(last[&tally], hash) == hash) tally.use.repeats += tally.use.requests.count - before;
  }
  return wait;
}

void end_group(Tally& tally, bool is_first) {
  if (is_first) tally.first_groups_sectors = tally.use.fresh_sectors;
  tally.use.shared = tally.first_groups_sectors > 0 ? tally.shared_sectors / tally.first_groups_sectors : 0;

  const auto total = [](const auto& lines) {
    return std::accumulate(lines.begin(), lines.end(), 0.0,
                           [](double sum, const auto& line) { return sum + line.second; });
  };
  const double own = total(tally.in_this_group);
  if (own == 0) return;
  tally.all_pairs += own * total(tally.in_earlier_groups);
  double within = 0;
  for (const auto& [line, count] : std::exchange(tally.in_this_group, {})) {
    within += count * count;
    tally.colliding_pairs +=
        count * std::exchange(tally.in_earlier_groups[line], tally.in_earlier_groups[line] + count);
  }
  tally.use.collisions = tally.all_pairs > 0 ? tally.colliding_pairs / tally.all_pairs : within / (own * own);
}

}  // namespace clwhy
