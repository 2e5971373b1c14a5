#include "diagnose/why/search/ranking.hpp"

#include <algorithm>
#include <cmath>

namespace clwhy::why {
namespace {

constexpr double kAlike = 1.25;
constexpr double kWorthAdding = 1.1;

using Members = std::vector<Measured>;

double value_of(const Measured& measured) { return measured.finding.speedup.value; }

bool is_one_of(Cause cause, std::initializer_list<Cause> causes) {
  return std::ranges::count(causes, cause) > 0;
}

// Whether leaving out the bound's part also takes away this other cost.
bool covers(Cause bound, Cause other) {
  using enum Cause;
  if (bound == built_ins) return is_one_of(other, {built_ins, double_precision, denormals});
  if (bound == integer_division) return other == run_time_arguments;
  if (bound == divergence || bound == barriers) return is_one_of(other, {bank_conflicts, uncoalesced});
  return bound == underfilled && is_one_of(other, {underfilled, group_shape, uncoalesced, array_of_structs});
}

bool share_a_launch(const Measured& one, const Measured& other) {
  return std::ranges::any_of(
      one.rewrite.changes, [&](const auto& change) { return other.rewrite.changes.contains(change.first); });
}

bool is_relaxed_math(const Measured& measured) {
  return std::holds_alternative<fact::StrictMath>(measured.finding.facts);
}

bool repeats(const Measured& weak, const Measured& strong) {
  if (&weak == &strong || !share_a_launch(weak, strong)) return false;
  const Finding& finding = weak.finding;
  if (finding.evidence == Evidence::upper_bound) {
    // No division is free, so a known divisor is about all that there is to gain.
    const double enough = finding.cause == Cause::integer_division
                              ? std::min(kAlike, std::sqrt(value_of(weak)))
                              : std::sqrt(value_of(weak));
    return strong.finding.evidence != Evidence::upper_bound && covers(finding.cause, strong.finding.cause) &&
           value_of(strong) >= enough;
  }
  if (strong.finding.evidence != Evidence::fix) return false;
  if (is_relaxed_math(weak))
    return covers(Cause::built_ins, strong.finding.cause) && value_of(strong) >= 0.9 * value_of(weak);
  return finding.evidence == Evidence::what_if && finding.cause == strong.finding.cause &&
         value_of(weak) < kAlike * value_of(strong) &&
         std::ranges::includes(strong.finding.places, finding.places, std::less<>());
}

// A rewrite with state counts on the launch's sizes, and one that runs only the first launches on which it
// changes.
std::optional<Rewrite> together(const Rewrite& first, const Rewrite& second) {
  std::optional<Rewrite> both = merged(first, second);
  if (!both || std::ranges::any_of(both->changes, [](const auto& one) {
        return one.second.has_state() && one.second.reshapes();
      }))
    return std::nullopt;
  const bool is_whole = both->launches_kept == SIZE_MAX;
  return is_whole || (both->changes.size() == first.changes.size() &&
                      both->changes.size() == second.changes.size())
             ? both
             : std::nullopt;
}

Combined combined(const Members& members, Speedup speedup) {
  Combined all{{.speedup = speedup}, members};
  for (const Measured& member : members) all.combination.findings.push_back(member.finding);
  return all;
}

class Combiner {
 public:
  explicit Combiner(Meter& meter) : meter_(meter) {}

  void start_from(const Measured& first) { best_ = combined({first}, first.finding.speedup); }

  void try_adding(const Members& more) {
    const Members members = with(more);
    if (screen(members) < kWorthAdding * best_.combination.speedup.value) return;
    Members fixes = members;
    std::erase_if(fixes, [](const Measured& one) { return one.finding.evidence != Evidence::fix; });
    try {
      if (!fixes.empty() && !meter_.wrongness(rewrite_of(fixes)).empty()) return;
      const Speedup speedup = meter_.speedup(rewrite_of(members), Effort::confirm, have_controls(members));
      if (speedup.value >= kWorthAdding * best_.combination.speedup.value &&
          speedup.low > best_.combination.speedup.high)
        best_ = combined(members, speedup);
    } catch (const Unsupported&) {
      return;  // the best so far stands
    }
  }

  // A compiler may need several things before it vectorises, and no one of them gains.
  void try_all_at_once(Members idle) {
    std::erase_if(idle, [&](const Measured& one) {
      return one.finding.evidence != Evidence::fix || one.rewrite.changes.begin()->second.reshapes() ||
             std::ranges::any_of(best_.members, [&](const Measured& member) {
               return is_same_problem(member.finding, one.finding);
             });
    });
    const double whole = idle.size() > 1 ? screen(with(idle)) : 0;
    if (whole < kAlike * best_.combination.speedup.value) return;
    for (std::size_t index = idle.size(); index-- > 0;) {
      Members fewer = idle;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
      if (!fewer.empty() && screen(with(fewer)) * kWorthAdding > whole) idle = fewer;
    }
    try_adding(idle);
  }

  [[nodiscard]] std::optional<Combined> best() const {
    return best_.members.empty() ? std::nullopt : std::optional(best_);
  }

 private:
  // Beside a fix, a control would have that fix in it too, and so hide its gain.
  static bool have_controls(const Members& members) {
    return std::ranges::all_of(members, &Measured::has_control);
  }

  static Rewrite rewrite_of(const Members& members) {
    std::optional<Rewrite> rewrite = members.front().rewrite;
    for (const Measured& member : std::span(members).subspan(1)) {
      if (!(rewrite = together(*rewrite, member.rewrite))) throw Unsupported("they exclude each other");
    }
    return *rewrite;
  }

  [[nodiscard]] Members with(const Members& more) const {
    Members members = best_.members;
    members.insert(members.end(), more.begin(), more.end());
    return members;
  }

  // 0 if they cannot run together.
  double screen(const Members& members) {
    try {
      return meter_.speedup(rewrite_of(members), Effort::screen, have_controls(members)).value;
    } catch (const Unsupported&) {
      return 0;
    }
  }

  Meter& meter_;
  Combined best_;
};

}  // namespace

void rank(std::vector<Measured>& findings) {
  std::ranges::stable_sort(findings, std::greater<>(), value_of);
  for (std::size_t index = 0; index < findings.size();) {
    const Measured& weak = findings[index];
    const auto strong =
        std::ranges::find_if(findings, [&](const Measured& other) { return repeats(weak, other); });
    if (strong == findings.end()) {
      ++index;
      continue;
    }
    if (weak.finding.evidence == Evidence::upper_bound && value_of(weak) > kAlike * value_of(*strong))
      strong->finding.limits.push_back({weak.tried, value_of(weak)});
    findings.erase(findings.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

std::optional<Combined> combine(const Ledger& ledger, Evidence weakest, Meter& meter) {
  Members candidates = ledger.findings;
  const auto is_too_weak = [&](const Measured& one) { return one.finding.evidence > weakest; };
  std::erase_if(candidates, is_too_weak);
  Combiner combiner(meter);
  if (!candidates.empty()) {
    combiner.start_from(candidates.front());
    std::ranges::remove_copy_if(ledger.idle, std::back_inserter(candidates), is_too_weak);
    for (const Measured& next : std::span(candidates).subspan(1)) combiner.try_adding({next});
  }
  if (weakest == Evidence::fix) combiner.try_all_at_once(ledger.idle);
  return combiner.best();
}

}  // namespace clwhy::why
