#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "diagnose/explain/causes.hpp"

namespace clwhy {
namespace {

// docs/explain.md lists these.
constexpr double kCostOverIdeal = 1.15;
constexpr double kUsedShare = 0.7;  // the padding of 3-vectors passes
constexpr double kRepeatedShare = 0.5;
constexpr double kManyReads = 8;  // of each byte
constexpr double kReadsToTile = 64;

// What is wrong with one instruction's accesses; empty if nothing is.
std::string kind_of(const Use& use, const Model& model) {
  const Requests& requests = use.requests;
  const bool is_wasteful = requests.cost > kCostOverIdeal * requests.least;
  if (use.space == Space::private_array) return "private_array";
  if (use.direction == Direction::atomic) return use.collisions > 0 || is_wasteful ? "atomics" : "";
  if (use.space == Space::constant_table || use.space == Space::constant_argument)
    return is_wasteful ? "constant" : "";
  if (is_wasteful && 2 * requests.split > requests.count && !use.is_gather) return "split_vector";
  if (use.space == Space::local) return is_wasteful ? "bank_conflict" : "";
  if (use.is_in_loop && use.direction == Direction::store && use.repeats > kRepeatedShare * requests.count)
    return "store_in_loop";
  if (is_wasteful && 2 * requests.straddled > requests.cost - requests.least) return "misaligned";
  if (is_wasteful && use.is_gather) return "gather";
  const bool leaves_parts =
      use.fresh_bytes < kUsedShare * use.fresh_sectors * static_cast<double>(model.sector);
  if (use.is_member && (is_wasteful || (leaves_parts && 2 * use.broadcasts < requests.count)))
    return "array_of_structs";
  if (is_wasteful) return "uncoalesced";
  return use.is_in_loop && use.repeats > kRepeatedShare * requests.count ? "reloads" : "";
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

// The instructions with one fault in one buffer.
class Group {
 public:
  Group(const KernelCounts& kernel, const Model& model, std::vector<std::size_t> indices)
      : kernel_(kernel), model_(model), indices_(std::move(indices)), first_(kernel.uses[indices_.front()]) {
    for (const std::size_t index : indices_) {
      const Use& use = kernel.uses[index];
      requests_.add(use.requests);
      places_[use.place] += use.requests.cost;
      sides_.insert(use.direction == Direction::load ? "loads" : "stores");
    }
    double fetched = 0;
    double used = 0;
    for (const Use& use : kernel.uses) {
      if (use.buffer != first_.buffer ||
          !sides_.contains(use.direction == Direction::load ? "loads" : "stores"))
        continue;
      fetched += use.fresh_sectors * static_cast<double>(model.sector);
      used += use.fresh_bytes;
    }
    used_share_ = fetched > 0 ? used / fetched : 1;
  }

  [[nodiscard]] Fault fault(const std::string& kind) const {
    const auto [what, cure] = words(kind);
    return {{.kind = kind,
             .buffer = first_.buffer,
             .places = main_places(places_),
             .what = what,
             .cure = cure,
             .is_computed =
                 kind == "bank_conflict" && !first_.is_gather && kernel_.pitches.contains(first_.buffer)},
            [kind, indices = indices_, model = model_, share = used_share_](KernelCounts& kernel) {
              for (const std::size_t index : indices) mend(kind, kernel.uses[index], kernel, share, model);
            }};
  }

 private:
  static void mend(const std::string& kind, Use& use, KernelCounts& kernel, double used_share,
                   const Model& model) {
    if (kind == "private_array") {
      double& plain = kernel.lines.at(use.place).operations[kPlain];
      plain = std::max(plain / 4, plain - 2 * use.requests.count);  // the access and its index
      use.scale(0);
    } else if (kind == "atomics") {  // a group adds its own up first
      use.scale(std::min(1.0, static_cast<double>(kernel.groups) / use.requests.count));
    } else if (kind == "reloads") {
      drop_repeats(use);
    } else if (kind == "store_in_loop") {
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

  [[nodiscard]] std::string cost() const {
    const bool is_global = first_.space == Space::global;
    return fmt::format("{} {} of {} take {:.3g} {} per request (ideal {:.3g})",
                       is_global                      ? "global"
                       : first_.space == Space::local ? "local"
                                                      : "constant",
                       fmt::join(sides_, " and "), first_.buffer, requests_.cost / requests_.count,
                       is_global ? "sectors" : "passes", requests_.least / requests_.count);
  }

  [[nodiscard]] std::string conflict_cure() const {
    if (first_.is_gather)
      return "the indices are data, so no padding helps: keep a copy of the array for each bank, or sort the "
             "indices";
    const auto pitch = kernel_.pitches.find(first_.buffer);
    if (pitch == kernel_.pitches.end())
      return "no longer row helps here: let neighbouring work-items take neighbouring words, or XOR the "
             "column with the row";
    const auto [now, better, ways] = pitch->second;
    return fmt::format(
        "make the rows of {} {} elements long in place of {}, which {}", first_.buffer, better, now,
        ways < 1.01 ? "removes the conflict" : fmt::format("leaves a {:.2g}-way conflict", ways));
  }

  [[nodiscard]] std::pair<std::string, std::string> atomics_words() const {
    const double each = requests_.values / kernel_.items();
    if (first_.space == Space::local)
      return {fmt::format("Local atomics on {}: {:.3g} lanes of a warp meet at one address or bank",
                          first_.buffer, requests_.cost / requests_.count),
              "add up in a register first, or keep several copies of the counters"};
    const double lines = first_.collisions > 0 ? std::round(1 / first_.collisions) : 0;
    return {fmt::format("Global atomics on {}: {:.3g} per work-item, {}", first_.buffer, each,
                        lines == 0   ? "scattered"
                        : lines == 1 ? "all on one cache line"
                                     : fmt::format("sharing about {:.0f} cache lines", lines)),
            "add up in registers and local memory, and make one global atomic for each group and counter; "
            "if the kernel does so already, give each group more of the input"};
  }

  [[nodiscard]] std::pair<std::string, std::string> words(const std::string& kind) const {
    const std::string& name = first_.buffer;
    const double each = requests_.count * static_cast<double>(model_.warp) / kernel_.items();
    if (kind == "atomics") return atomics_words();
    if (kind == "private_array")
      return {fmt::format("Private array indexed at run time: {} lies in memory, and is accessed {:.4g} "
                          "times per work-item",
                          name, each),
              "unroll the loops that index it, choose among a few values with selects, or move it to local "
              "memory"};
    if (kind == "store_in_loop")
      return {
          fmt::format("Global store in a loop: the same element of {} is written {:.4g} times per work-item",
                      name, each),
          "keep the value in a variable and store it after the loop, or declare the pointers restrict"};
    if (kind == "reloads")
      return {fmt::format("Reloaded in a loop: the same elements of {} are read again in every trip", name),
              "read them into variables before the loop, or declare the pointers restrict"};
    if (kind == "constant")
      return {"Lanes read different constants: " + cost(),
              "a constant cache serves one address at a time; keep such a table in global or local memory"};
    if (kind == "split_vector")
      return {"A vector or struct moves in parts: " + cost(),
              "vloadn, vstoren and struct copies promise only a member's alignment; use a pointer to an "
              "aligned vector, or an array for each member"};
    if (kind == "bank_conflict")
      return {fmt::format("{:.3g}-way bank conflict: {}", requests_.cost / requests_.least, cost()),
              conflict_cure()};
    if (kind == "misaligned")
      return {"Misaligned: " + cost(),
              fmt::format("start each warp's run on a {}-byte boundary, by padding the rows or the halo",
                          model_.sector)};
    if (kind == "gather")
      return {"Gather or scatter through loaded indices: " + cost(),
              "sort or renumber the data, so that neighbouring work-items get neighbouring indices"};
    if (kind == "array_of_structs")
      return {used_share_ < kUsedShare ? fmt::format("Array of structs or vectors: the unused fields or "
                                                     "lanes of {} are {:.0f}% of the bytes moved",
                                                     name, 100 * (1 - used_share_))
                                       : "Array of structs, taken field by field: " + cost(),
              "use a structure of arrays, with an array for each field or lane"};
    if (first_.is_in_loop && used_share_ >= kUsedShare)
      return {"Uncoalesced, since each work-item walks a run of its own: " + cost(),
              "let a warp share each run or row, or store the rows transposed (ELL, for a sparse matrix)"};
    return {"Uncoalesced: " + cost(),
            "give neighbouring work-items neighbouring addresses: swap the indices, reshape the group, or go "
            "through a local tile"};
  }

  const KernelCounts& kernel_;
  const Model& model_;
  std::vector<std::size_t> indices_;
  const Use& first_;
  Requests requests_;
  std::map<SourceLine, double> places_;
  std::set<std::string> sides_;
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
    const std::string kind = kind_of(use, model);
    if (use.space == Space::global && use.direction == Direction::load &&
        2 * use.broadcasts < use.requests.count && (kind.empty() || kind == "misaligned"))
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
        {{.kind = "repeated_loads",
          .buffer = name,
          .places = main_places(places),
          .what = fmt::format("Repeated loads: the warps fetch each byte of {} {:.4g} times", name, reads),
          .cure = "compute several outputs per work-item and keep what they share in registers, or in a "
                  "local tile"},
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
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> groups;
  for (std::size_t index = 0; index < kernel.uses.size(); ++index) {
    const Use& use = kernel.uses[index];
    if (const std::string kind = kind_of(use, model); !kind.empty())
      groups[{kind, use.buffer}].push_back(index);
  }
  std::vector<Fault> faults;
  for (const auto& [key, indices] : groups) {
    if (key.first == "reloads" && groups.contains({"store_in_loop", key.second})) continue;
    faults.push_back(Group(kernel, model, indices).fault(key.first));
  }
  add_repeated_loads(kernel, model, faults);
  return faults;
}

}  // namespace clwhy
