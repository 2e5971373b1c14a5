#include "diagnose/explain/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

namespace clwhy {
namespace {

// docs/explain.md lists these.
constexpr double kCostOverIdeal = 1.15;
constexpr double kNegligibleShare = 0.02;  // of the kernel's sectors and passes
constexpr double kIdleShare = 0.25;
constexpr double kIdleShareIfLopsided = 0.1;
constexpr double kFewDoubles = 0.01;  // per work-item; a stray printf has fewer
constexpr double kDivisionShare = 0.05;
constexpr double kManyDivisions = 4;  // per work-item
constexpr double kManyReads = 8;      // of each input byte
constexpr double kItemsToFill = kModelUnits * 128;

// Only to put findings in order: a division is a routine of several instructions.
constexpr double kStepsPerDivision = 8;

class Examination {
 public:
  Examination(const KernelCounts& kernel, std::size_t launch, const Model& model,
              std::vector<Advice>& findings)
      : launch_(launch), kernel_(kernel), total_(kernel.total), model_(model), findings_(findings) {
    for (const Requests& requests : total_.requests) memory_steps_ += requests.cost;
  }

  void run() {
    if (kernel_.lines.empty()) return;
    for (const auto& [place, line] : kernel_.lines) {
      for (const Access access : kAccesses) examine_access(place, access, line.requests[access]);
    }
    examine_lanes();
    examine_arithmetic();
    examine_reuse();
    examine_launch();
  }

 private:
  void add(const char* kind, const SourceLine& place, double waste, std::string what, std::string fix,
           std::string fixture) {
    if (kernel_.is_group_assumed && kernel_.group.front() % model_.warp != 0)
      what += ". The assumed group may be the cause: give the launch its own";
    findings_.push_back({kind, launch_, place, std::move(what), std::move(fix), std::move(fixture),
                         waste * static_cast<double>(kernel_.repeats)});
  }

  SourceLine line_with_most(const std::function<double(const Counts&)>& amount) const {
    return std::ranges::max_element(kernel_.lines, {}, [&](const auto& line) { return amount(line.second); })
        ->first;
  }

  void examine_access(const SourceLine& place, Access access, const Requests& requests) {
    const double waste = requests.cost - requests.least;
    if (requests.cost <= kCostOverIdeal * requests.least || waste < kNegligibleShare * memory_steps_) return;
    const AccessNames& names = kAccessNames[access];
    const std::string cost =
        fmt::format("{} take {:.3g} {} per request (ideal {:.3g})", names.words,
                    requests.cost / requests.count, names.unit, requests.least / requests.count);
    const std::string side = access == kGlobalLoad || access == kLocalLoad ? "read" : "write";
    const bool is_local = access == kLocalLoad || access == kLocalStore;
    if (access == kConstantLoad) {
      add("constant", place, waste, "Lanes read different constants: " + cost,
          "constant memory serves one address at a time, as one bank does; keep such a table in global or "
          "local memory",
          "BankConflict/read");
    } else if (2 * requests.split > requests.count) {
      add("split_vector", place, waste, "A vector or struct moves in parts: " + cost,
          "vloadn, vstoren and struct copies promise only a member's alignment; use a pointer to an aligned "
          "vector, or an array for each member",
          (is_local ? "BankConflict/" : "Coalescing/") + side);
    } else if (is_local) {
      add("bank_conflict", place, waste,
          fmt::format("{:.3g}-way bank conflict: {}", requests.cost / requests.least, cost),
          "pad the array's rows by one element, or swizzle its columns, so that lanes use different banks",
          "BankConflict/" + side);
    } else if (2 * requests.straddled > waste) {
      add("misaligned", place, waste, "Misaligned: " + cost,
          fmt::format("start each warp's run on a {}-byte boundary, by padding the rows or the halo",
                      model_.sector),
          "Misalignment/" + side);
    } else {
      add("uncoalesced", place, waste, "Uncoalesced: " + cost,
          "give neighbouring work-items neighbouring addresses: swap the indices, reshape the group, "
          "use a structure of arrays, or go through a local tile",
          "Coalescing/" + side);
    }
  }

  void examine_lanes() {
    const auto width = static_cast<double>(model_.warp);
    const double present = total_.active + total_.masked;
    const SourceLine place = line_with_most(&Counts::masked);
    const Counts& line = kernel_.lines.at(place);
    const bool is_lopsided = line.masked >= 2 * line.active;
    if (total_.masked >= (is_lopsided ? kIdleShareIfLopsided : kIdleShare) * present) {
      add("divergence", place, total_.masked / width,
          fmt::format("Divergence: {:.0f}% of a warp's work-items are active on this line, and {:.0f}% over "
                      "the kernel",
                      100 * line.active / (line.active + line.masked), 100 * total_.active / present),
          "let whole warps take the same branch, and distribute loops evenly among the work-items",
          "HaloDivergence");
    }
    const double lanes = total_.instructions * width;
    if (lanes - present >= kIdleShare * lanes) {
      add("partial_warps", line_with_most(&Counts::instructions), (lanes - present) / width,
          fmt::format("Partial warps: groups of {} leave {:.0f}% of the lanes empty", kernel_.group_items,
                      100 * (1 - present / lanes)),
          fmt::format("make the group a multiple of {} work-items", model_.warp), "Occupancy/group");
    }
  }

  void examine_arithmetic() {
    const double warps_per_lane = total_.instructions / total_.active;
    if (total_.doubles >= kFewDoubles * kernel_.items()) {
      add("double_precision", line_with_most(&Counts::doubles), total_.doubles * warps_per_lane,
          fmt::format("Double precision: {:.4g} instructions per work-item",
                      total_.doubles / kernel_.items()),
          "if floats are enough, write literals with an f: 0.1f, not 0.1", "Arithmetic/.*_literal");
    }
    if (total_.divisions >= kManyDivisions * kernel_.items() &&
        total_.divisions >= kDivisionShare * total_.active) {
      add("division", line_with_most(&Counts::divisions),
          kStepsPerDivision * total_.divisions * warps_per_lane,
          fmt::format("Division: {:.4g} per work-item", total_.divisions / kernel_.items()),
          "divide once outside the loop, multiply by the reciprocal, or make an integer divisor a constant",
          "Arithmetic/(divide|multiply)/");
    }
  }

  void examine_reuse() {
    const Requests& loads = total_.requests[kGlobalLoad];
    if (kernel_.readable_bytes == 0 || loads.bytes < kManyReads * kernel_.readable_bytes) return;
    const double reads = loads.bytes / kernel_.readable_bytes;
    add("repeated_loads", line_with_most([](const Counts& line) { return line.requests[kGlobalLoad].bytes; }),
        loads.count * (1 - 1 / reads),
        fmt::format("Repeated loads: the warps fetch {:.4g} times as many bytes as the inputs hold", reads),
        "compute several outputs per work-item and keep what they share in registers, or in a local tile",
        "RegisterReuse|LocalStaging");
  }

  void examine_launch() {
    if (memory_steps_ + total_.atomics + total_.pixels == 0 && !kernel_.is_whole()) {
      add("idle_sample", line_with_most(&Counts::instructions), total_.instructions,
          "No sampled group touches memory, so nothing is known of the groups that do",
          "launch only the work-items that have work, or explain a smaller launch, which is simulated whole",
          "Occupancy/group");
    }
    if (kernel_.items() >= kItemsToFill) return;
    add("few_work_items", line_with_most(&Counts::instructions),
        total_.instructions * (kItemsToFill / kernel_.items() - 1),
        fmt::format("Too few work-items: {:.0f}, where a large GPU needs {:.0f} to start on all of its lanes",
                    kernel_.items(), kItemsToFill),
        "split each work-item's share among several, or put more problems into one launch",
        "Occupancy/total");
  }

  std::size_t launch_;
  const KernelCounts& kernel_;
  const Counts& total_;
  const Model& model_;
  std::vector<Advice>& findings_;
  double memory_steps_ = 0;
};

}  // namespace

std::vector<Advice> findings_in(const std::vector<KernelCounts>& kernels, const Model& model) {
  std::vector<Advice> findings;
  for (std::size_t launch = 0; launch < kernels.size(); ++launch)
    Examination(kernels[launch], launch, model, findings).run();
  std::ranges::stable_sort(findings, std::greater{}, &Advice::waste);
  // A kernel that is launched many times has the same faults each time.
  std::set<std::pair<SourceLine, std::string>> seen;
  std::erase_if(findings,
                [&](const Advice& finding) { return !seen.emplace(finding.place, finding.what).second; });
  return findings;
}

}  // namespace clwhy
