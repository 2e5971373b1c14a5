#include <cmath>
#include <set>

#include "diagnose/explain/faults.hpp"

namespace clwhy {
namespace {

// docs/explain.md lists these.
constexpr double kCostOverIdeal = 1.15;
constexpr double kUsedShare = 0.7;  // the padding of 3-vectors passes
constexpr double kRepeatedShare = 0.5;
constexpr double kManyReads = 8;  // of each byte
constexpr double kReadsToTile = 64;

// What is wrong with one instruction's accesses; `unknown` if nothing is.
Cause cause_of(const Use& use, const Model& model) {
  const Requests& requests = use.requests;
  const bool is_wasteful = requests.cost > kCostOverIdeal * requests.least;
  if (use.space == Space::private_array) return Cause::private_array;
  if (use.direction == Direction::atomic)
    return use.collisions > 0 || is_wasteful ? Cause::atomics : Cause::unknown;
  if (use.space == Space::constant_table || use.space == Space::constant_argument)
    return is_wasteful ? Cause::constant_memory : Cause::unknown;
  if (is_wasteful && 2 * requests.split > requests.count && !use.is_gather) return Cause::split_vector;
  if (use.space == Space::local) return is_wasteful ? Cause::bank_conflicts : Cause::unknown;
  if (use.is_in_loop && use.direction == Direction::store && use.repeats > kRepeatedShare * requests.count)
    return Cause::store_in_loop;
  if (is_wasteful && 2 * requests.straddled > requests.cost - requests.least) return Cause::misaligned;
  if (is_wasteful && use.is_gather) return Cause::gather;
  const bool leaves_parts =
      use.fresh_bytes < kUsedShare * use.fresh_sectors * static_cast<double>(model.sector);
  if (use.is_member && (is_wasteful || (leaves_parts && 2 * use.broadcasts < requests.count)))
    return Cause::array_of_structs;
  if (is_wasteful) return Cause::uncoalesced;
  return use.is_in_loop && use.repeats > kRepeatedShare * requests.count ? Cause::reloads : Cause::unknown;
}

void make_contiguous(Use& use, double used_share, const Model& model) {
  Requests& requests = use.requests;
  const auto sector = static_cast<double>(model.sector);
  if (requests.split > 0)
    requests.count =
        std::max(requests.count / 4, requests.bytes / static_cast<double>(model.warp * kWidestAccess));
  requests.cost = requests.least;
  const double used_bytes = use.fresh_sectors * sector * used_share;
  const double lines = std::max(requests.count, requests.least * sector / Model::kLineBytes);
  use.lines = std::min(use.lines, lines);
  use.fresh_bytes = used_bytes;
  use.fresh_sectors = used_bytes / sector;
  use.missed_sectors =
      std::min(use.missed_sectors,
               use.direction == Direction::load && !use.is_gather ? use.fresh_sectors : requests.least);
  use.missed_lines = std::min(use.missed_lines, use.missed_sectors * sector / Model::kLineBytes);
}

void drop_repeats(Use& use) {
  if (use.requests.count > 0) use.scale(1 - use.repeats / use.requests.count);
}

fact::AccessKind side_of(const Use& use) {
  return use.direction == Direction::load ? fact::AccessKind::loads : fact::AccessKind::stores;
}

// The instructions with one fault in one buffer.
class Group {
 public:
  Group(const KernelCounts& kernel, const Model& model, std::vector<std::size_t> indices)
      : kernel_(kernel), model_(model), indices_(std::move(indices)), first_(kernel.uses[indices_.front()]) {
    for (const std::size_t index : indices_) {
      const Use& use = kernel.uses[index];
      requests_.add(use.requests);
      places_[use.place] += use.requests.cost;
      sides_.insert(side_of(use));
    }
    double fetched = 0;
    double used = 0;
    for (const Use& use : kernel.uses) {
      if (use.buffer != first_.buffer || !sides_.contains(side_of(use))) continue;
      fetched += use.fresh_sectors * static_cast<double>(model.sector);
      used += use.fresh_bytes;
    }
    used_share_ = fetched > 0 ? used / fetched : 1;
  }

  [[nodiscard]] Fault fault(Cause cause) const {
    return {estimate_of(cause, facts(cause), main_places(places_)),
            [cause, indices = indices_, model = model_, share = used_share_](KernelCounts& kernel) {
              for (const std::size_t index : indices) fix(cause, kernel.uses[index], kernel, share, model);
            }};
  }

 private:
  static void fix(Cause cause, Use& use, KernelCounts& kernel, double used_share, const Model& model) {
    if (cause == Cause::private_array) {
      double& plain = kernel.lines.at(use.place).operations[kPlain];
      plain = std::max(plain / 4, plain - 2 * use.requests.count);  // the access and its index
      use.scale(0);
    } else if (cause == Cause::atomics) {  // a group adds its own up first
      use.scale(std::min(1.0, static_cast<double>(kernel.groups) / use.requests.count));
    } else if (cause == Cause::reloads) {
      drop_repeats(use);
    } else if (cause == Cause::store_in_loop) {
      drop_repeats(use);
      for (Use& other : kernel.uses) {
        if (other.is_in_loop && other.direction == Direction::load && other.buffer == use.buffer)
          drop_repeats(other);
        if (other.is_in_loop) other.waits /= 4;  // loads no longer wait for it
      }
    } else {
      make_contiguous(use, used_share, model);
    }
  }

  [[nodiscard]] fact::BufferAccess access() const {
    return {sides_.size() > 1 ? fact::AccessKind::updates : *sides_.begin(), {first_.buffer}};
  }

  [[nodiscard]] RequestCost cost() const {
    return {requests_.cost / requests_.count, requests_.least / requests_.count};
  }

  [[nodiscard]] Facts conflict_facts() const {
    const fact::Conflict conflict{requests_.cost / requests_.least, {access().kind}, cost()};
    const auto pitch = kernel_.pitches.find(first_.buffer);
    if (first_.is_gather || pitch == kernel_.pitches.end())
      return fact::BankConflicts{first_.buffer, conflict, first_.is_gather};
    return fact::PaddedRows{first_.buffer, conflict, pitch->second.now, pitch->second.better,
                            pitch->second.ways};
  }

  [[nodiscard]] Facts atomics_facts() const {
    const bool is_global = first_.space != Space::local;
    const double lines = first_.collisions > 0 ? std::round(1 / first_.collisions) : 0;
    return fact::ContendedAtomics{.array = first_.buffer,
                                  .is_global = is_global,
                                  .per_item = requests_.values / kernel_.items(),
                                  .sharing = is_global ? lines : cost().actual};
  }

  [[nodiscard]] Facts facts(Cause cause) const {
    using enum fact::StridedAccess::Spread;
    const std::string& name = first_.buffer;
    const double each = requests_.count * static_cast<double>(model_.warp) / kernel_.items();
    const bool leaves_parts = used_share_ < kUsedShare;
    switch (cause) {
      case Cause::atomics:
        return atomics_facts();
      case Cause::bank_conflicts:
        return conflict_facts();
      case Cause::private_array:
        return fact::PrivateArray{.array = name, .per_item = each};
      case Cause::store_in_loop:
        return fact::StoreInLoop{name, each};
      case Cause::reloads:
        return fact::Reloads{name};
      case Cause::constant_memory:
        return fact::ConstantTable{name, cost().actual};
      case Cause::split_vector:
        return fact::SplitVector{access(), cost(), first_.space == Space::global};
      case Cause::misaligned:
        return fact::Misaligned{access(), cost(), model_.sector};
      case Cause::gather:
        return fact::Gather{access(), cost()};
      case Cause::array_of_structs:
        return fact::ArrayOfStructs{
            .access = access(),
            .sectors = cost(),
            .unused_share = leaves_parts ? std::optional(1 - used_share_) : std::nullopt};
      default:
        return fact::StridedAccess{
            .access = access(),
            .sectors = cost(),
            .spread = first_.is_in_loop && !leaves_parts ? own_stretches : across_rows};
    }
  }

  const KernelCounts& kernel_;
  const Model& model_;
  std::vector<std::size_t> indices_;
  const Use& first_;
  Requests requests_;
  std::map<SourceLine, double> places_;
  std::set<fact::AccessKind> sides_;
  double used_share_ = 1;
};

void load_less_often(Use& use, double share, KernelCounts& kernel) {
  const Use before = use;
  use.scale(share);
  use.fresh_sectors = before.fresh_sectors;
  use.fresh_bytes = before.fresh_bytes;
  use.missed_sectors =
      std::max(use.missed_sectors, std::min(before.missed_sectors, before.buffer_bytes / 32));
  use.missed_lines =
      std::max(use.missed_lines, std::min(before.missed_lines, before.buffer_bytes / Model::kLineBytes));
  double& plain = kernel.lines.at(use.place).operations[kPlain];
  plain = std::max(plain / 2, plain - (1 - share) * before.requests.count);
}

// Apart from what all lanes of a request share.
void add_repeated_loads(const KernelCounts& kernel, const Model& model, std::vector<Fault>& faults) {
  std::map<std::string, std::vector<std::size_t>> by_buffer;
  for (std::size_t index = 0; index < kernel.uses.size(); ++index) {
    const Use& use = kernel.uses[index];
    const Cause cause = cause_of(use, model);
    if (use.space == Space::global && use.direction == Direction::load &&
        2 * use.broadcasts < use.requests.count && (cause == Cause::unknown || cause == Cause::misaligned))
      by_buffer[use.buffer].push_back(index);
  }
  for (const auto& [name, indices] : by_buffer) {
    double loaded = 0;
    double fresh = 0;
    std::map<SourceLine, double> places;
    for (const std::size_t index : indices) {
      const Use& use = kernel.uses[index];
      loaded += use.requests.bytes;
      fresh += use.fresh_bytes;
      places[use.place] += use.requests.bytes;
    }
    const double reads = loaded / std::min(fresh, kernel.uses[indices.front()].buffer_bytes);
    if (fresh == 0 || reads < kManyReads) continue;
    faults.push_back(
        {estimate_of(Cause::repeated_loads, fact::RepeatedLoads{name, reads}, main_places(places)),
         [own = indices, is_heavy = reads >= kReadsToTile](KernelCounts& counts) {
           for (std::size_t index = 0; index < counts.uses.size(); ++index) {
             Use& use = counts.uses[index];
             // A tile of outputs shares the loop's other loads too.
             const bool is_shared = is_heavy && use.is_in_loop && use.space == Space::global &&
                                    2 * use.broadcasts >= use.requests.count &&
                                    use.direction == Direction::load;
             if (is_shared || std::ranges::count(own, index) > 0)
               load_less_often(use, is_heavy ? 0.25 : 0.5, counts);
           }
         }});
  }
}

}  // namespace

std::vector<Fault> memory_faults(const KernelCounts& kernel, const Model& model) {
  std::map<std::pair<Cause, std::string>, std::vector<std::size_t>> groups;
  for (std::size_t index = 0; index < kernel.uses.size(); ++index) {
    const Use& use = kernel.uses[index];
    if (const Cause cause = cause_of(use, model); cause != Cause::unknown)
      groups[{cause, use.buffer}].push_back(index);
  }
  std::vector<Fault> faults;
  for (const auto& [key, indices] : groups) {
    if (key.first == Cause::reloads && groups.contains({Cause::store_in_loop, key.second})) continue;
    faults.push_back(Group(kernel, model, indices).fault(key.first));
  }
  add_repeated_loads(kernel, model, faults);
  return faults;
}

}  // namespace clwhy
