#include "diagnose/why/search/sequences.hpp"

#include <algorithm>
#include <cmath>

#include "diagnose/why/search/ledger.hpp"

namespace clwhy::why {
namespace {

// Besides the best, candidates are kept whose steps may open the way for another. Such a step is offered to
// the best few that differ in more than settings, and so many of its settings are kept.
constexpr std::size_t kOpened = 2;
constexpr std::size_t kSettingsKept = 3;
constexpr std::size_t kMostKept = 9;
constexpr std::size_t kHinted = 4;
constexpr double kOpenerLoss = 4;  // that such a step may have

// A shorter patch is worth this much.
constexpr double kWorthAStep = 1.05;
constexpr double kWorthSeveral = 1.25;
constexpr double kWorthAnotherLook = 2;

using Attempts = std::vector<Attempt>;

double worth(const Attempt& attempt) {
  return attempt.speedup.value / std::pow(kWorthAStep, static_cast<double>(attempt.candidate.steps.size()));
}

bool is_inexact(const Attempt& attempt) {
  return std::ranges::any_of(attempt.candidate.steps,
                             [](const Step& step) { return step.transform->is_inexact; });
}

bool has_opener(const Attempt& attempt) {
  return std::ranges::any_of(attempt.candidate.steps,
                             [](const Step& step) { return step.transform->opens_the_way; });
}

// They have taken the same transforms.
bool are_alike(const Attempt& one, const Attempt& other) {
  return std::ranges::equal(one.candidate.steps, other.candidate.steps, {}, &Step::transform,
                            &Step::transform);
}

// The same steps with more groundwork are no slower.
bool is_outdone_by(const Attempt& one, const Attempt& other) {
  const auto without_groundwork = [](Attempt attempt) {
    std::erase_if(attempt.candidate.steps, [](const Step& step) { return step.transform->is_groundwork; });
    return attempt;
  };
  return other.candidate.steps.size() > one.candidate.steps.size() &&
         other.speedup.value * kNoise >= one.speedup.value &&
         are_alike(without_groundwork(one), without_groundwork(other));
}

// Its outputs share loads across iterations, once the compiler knows enough to unroll their loop.
bool may_slide(const Attempt& attempt) {
  return std::ranges::any_of(attempt.candidate.steps, &Step::needs_unrolling);
}

bool is_a_hint(const Transform& transform) {
  return !transform.restructures && !transform.opens_the_way && !transform.tunes_launch;
}

class Beam {
 public:
  Beam(Attempt start, Trials& trials) : trials_(trials), kept_{start}, leaders_{std::move(start)} {}

  void search(bool takes_inexact_ones) {
    std::vector<double> speedups;  // after each unit
    for (std::size_t unit = 0; unit < trials_.units() && trials_.matters(unit, kept_.front().speedup.value);
         ++unit) {
      search_unit(unit, takes_inexact_ones);
      speedups.push_back(kept_.front().speedup.value);
    }
    // A step that was lost in the other launches' time can matter once those are fixed.
    for (std::size_t unit = 0; unit < speedups.size(); ++unit) {
      const auto restructures_it = [&](const Step& step) {
        return step.unit == unit && step.transform->restructures;
      };
      if (speedups.back() >= kWorthAnotherLook * speedups[unit] &&
          std::ranges::none_of(kept_.front().candidate.steps, restructures_it))
        search_unit(unit, takes_inexact_ones);
    }
  }

  // A compiler may need several things before it vectorises, and no one of them gains.
  void try_all_hints_at_once() {
    Attempt all = kept_.front();
    for (const Step& hint : idle_hints_) {
      const auto is_alike = [&](const Step& step) {
        return step.transform == hint.transform && step.unit == hint.unit;
      };
      try {
        if (std::ranges::none_of(all.candidate.steps, is_alike))
          all.candidate = trials_.after(all.candidate, hint);
      } catch (const OutOfTime&) {
        throw;
      } catch (const Unsupported&) {
        continue;
      }
    }
    if (all.candidate.steps.size() < kept_.front().candidate.steps.size() + 2 || !trials_.has_time()) return;
    all = screened_against(kept_.front(), all.candidate, trials_);
    if (all.speedup.value >= kWorthSeveral * kept_.front().speedup.value && is_right(all))
      leaders_.push_back(all);
  }

  // Each that was the best at some time, the last first.
  [[nodiscard]] Attempts leaders() const { return {leaders_.rbegin(), leaders_.rend()}; }

 private:
  bool is_right(const Attempt& attempt) {
    return !trials_.is_quick_to_verify(attempt.speedup.value) ||
           trials_.wrongness(attempt.candidate, Rigour::own_data).empty();
  }

  void search_unit(std::size_t unit, bool takes_inexact_ones) {
    for (const Transform* transform : trials_.transforms()) {
      if (transform->is_inexact == takes_inexact_ones) extend(*transform, unit);
    }
    kept_.resize(1);
  }

  [[nodiscard]] bool is_offered(const Transform& transform, std::size_t rank, const Attempts& opened) const {
    const Attempt& base = kept_[rank];
    // A hint to the compiler can be what makes a block of outputs pay, so runners-up get it too.
    if (is_a_hint(transform))
      return rank == 0 || (has_opener(base) && rank < (may_slide(base) ? kHinted : 2));
    if (transform.tunes_launch) return true;
    if (std::ranges::any_of(kept_, std::bind_front(is_outdone_by, base))) return false;
    return !transform.opens_the_way ||
           (opened.size() < kOpened && std::ranges::none_of(opened, std::bind_front(are_alike, base)));
  }

  void extend(const Transform& transform, std::size_t unit) {
    Attempts found;
    Attempts opened;
    const bool is_hint = is_a_hint(transform);
    for (std::size_t rank = 0; rank < kept_.size(); ++rank) {
      const Attempt& base = kept_[rank];
      if (!is_offered(transform, rank, opened)) continue;
      Attempt greedy = base;
      for (const Offer& offer :
           trials_.has_time() ? trials_.offers(transform, base.candidate, unit) : std::vector<Offer>{}) {
        const Attempts tried = screen(offer, greedy, trials_).attempts;
        if (!tried.empty()) opened.push_back(base);
        if (is_hint && rank == 0 && !tried.empty() &&
            tried.front().speedup.value * kHarmless > greedy.speedup.value)
          idle_hints_.push_back(tried.front().candidate.steps.back());
        const auto is_near = [&](const Attempt& one) {
          return one.speedup.value * kOpenerLoss > base.speedup.value;
        };
        if (transform.opens_the_way)
          std::copy_if(tried.begin(),
                       tried.begin() + std::min(std::ssize(tried), std::ptrdiff_t(kSettingsKept)),
                       std::back_inserter(found), is_near);
        const auto best = std::ranges::find_if(tried, [&](const Attempt& one) {
          return worth(one) > worth(greedy) && (worth(one) < worth(kept_.front()) || is_right(one));
        });
        if (best != tried.end()) greedy = *best;
      }
      if (!transform.opens_the_way && greedy.candidate.steps.size() > base.candidate.steps.size())
        found.push_back(greedy);
    }
    choose(std::move(found));
  }

  // Only the best is verified, since the others matter only through what is made of them.
  void choose(Attempts found) {
    if (found.empty()) return;
    const Attempt before = kept_.front();
    found.insert(found.end(), kept_.begin(), kept_.end());
    std::ranges::stable_sort(found, std::greater<>(), worth);
    kept_.clear();
    for (const Attempt& attempt : found) {
      const std::vector<Step>& steps = attempt.candidate.steps;
      const auto alike =
          static_cast<std::size_t>(std::ranges::count_if(kept_, std::bind_front(are_alike, attempt)));
      const bool differs =
          alike <
          (steps.empty() || steps.back().transform->opens_the_way || may_slide(attempt) ? kSettingsKept : 1);
      const bool may_go_on =
          differs && (steps.empty() || has_opener(attempt) || steps.size() == before.candidate.steps.size());
      if (kept_.empty() ? steps.empty() || is_right(attempt) : may_go_on && kept_.size() < kMostKept)
        kept_.push_back(attempt);
    }
    if (worth(kept_.front()) > worth(before)) leaders_.push_back(kept_.front());
  }

  Trials& trials_;
  Attempts kept_;  // the best first
  Attempts leaders_;
  std::vector<Step> idle_hints_;
};

Candidate replayed(const std::vector<Step>& steps, Trials& trials) {
  return why::replayed(
      {}, steps, [&](const Candidate& candidate, const Step& step) { return trials.after(candidate, step); });
}

Attempt without_idle_steps(Attempt best, Trials& trials) {
  const double to_match = best.speedup.value / kWorthAStep;
  for (std::size_t index = best.candidate.steps.size();
       index-- > 0 && best.candidate.steps.size() > 1 && trials.has_time();) {
    std::vector<Step> fewer = best.candidate.steps;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
    try {
      const Attempt shorter = screened_against(best, replayed(fewer, trials), trials);
      if (shorter.speedup.value >= to_match && trials.wrongness(shorter.candidate, Rigour::own_data).empty())
        best = shorter;
    } catch (const Unsupported&) {
      continue;  // a later step needs it
    }
  }
  return best;
}

// A restructuring chooses its own groups, and must not get the credit for what better groups alone gain.
Attempt with_its_groups_first(const Attempt& attempt, const std::vector<Attempt>& singles, Trials& trials) {
  const auto sets_its_groups = [](const Step& step) {
    return step.cause == Cause::narrow_accesses || step.cause == Cause::repeated_loads;
  };
  for (const Attempt& single : singles) {
    std::vector<Step> steps = attempt.candidate.steps;
    const Step& regrouping = single.candidate.steps.front();
    if ((regrouping.cause != Cause::group_shape && regrouping.transform != &kMoreGroups) ||
        single.speedup.value < kWorthSeveral || !sets_its_groups(steps.front()))
      continue;
    steps.insert(steps.begin(), regrouping);
    try {
      const Candidate same = replayed(steps, trials);
      if (same.files == attempt.candidate.files && same.relaunches == attempt.candidate.relaunches)
        return {same, attempt.speedup};
    } catch (const Unsupported&) {
      continue;
    }
  }
  return attempt;
}

Ladder ladder_of(const Attempt& found, const std::vector<Attempt>& singles, Trials& trials) {
  const Attempt attempt = with_its_groups_first(found, singles, trials);
  const std::vector<Step>& steps = attempt.candidate.steps;
  Ladder ladder{attempt.candidate,
                {.speedup = attempt.speedup,
                 .host = trials.host_changes(attempt.candidate),
                 .rounds = attempt.candidate.rounds}};
  for (auto step = steps.begin(); step + 1 != steps.end(); ++step) {
    const Candidate so_far = replayed({steps.begin(), step + 1}, trials);
    const auto single = std::ranges::find_if(singles, [&](const Attempt& one) {
      return one.candidate.files == so_far.files && one.candidate.relaunches == so_far.relaunches &&
             one.candidate.options == so_far.options;
    });
    ladder.steps.findings.push_back(finding_of(
        *step, (single != singles.end() ? *single : screened_against(attempt, so_far, trials)).speedup));
  }
  ladder.steps.findings.push_back(finding_of(steps.back(), attempt.speedup));
  return ladder;
}

// The best of them that still gains when it is timed afresh, and is right on other data too.
std::optional<Ladder> first_that_holds(const Attempts& leaders, Attempts singles, const Attempt& start,
                                       Trials& trials) {
  std::ranges::stable_sort(singles, std::greater<>(), worth);
  const auto is_verified = [&](const Attempt& attempt) {
    return trials.wrongness(attempt.candidate, Rigour::other_data).empty();
  };
  const auto beats_singles = [&](const Attempt& attempt) {
    return singles.empty() ||
           worth(screened_against(singles.front(), attempt.candidate, trials)) > worth(singles.front());
  };
  const auto beats_start = [&](const Attempt& attempt) {
    return attempt.speedup.low > kNoise * start.speedup.value &&
           (start.candidate.steps.empty() ||
            trials.gain_over(start.candidate, attempt.candidate, Effort::confirm).low > kNoise);
  };
  for (const Attempt& leader : leaders) {
    try {
      const bool was_tried_alone =
          leader.candidate.steps.size() < 2 && trials.is_quick_to_verify(leader.speedup.value);
      if (was_tried_alone || !beats_singles(leader)) continue;
      Attempt attempt = without_idle_steps(leader, trials);
      attempt.speedup = trials.speedup(attempt.candidate, Effort::confirm);
      if (is_a_gain(attempt.speedup) && beats_singles(attempt) && beats_start(attempt) &&
          is_verified(attempt))
        return ladder_of(attempt, singles, trials);
    } catch (const Unsupported&) {
      continue;
    }
  }
  for (const Attempt& single : singles) {
    try {
      if (single.speedup.low <= kNoise * start.speedup.value || !is_verified(single)) continue;
    } catch (const OutOfTime&) {
      // The patch verifies it on other data in its own time.
    } catch (const Unsupported&) {
      continue;
    }
    return ladder_of(single, singles, trials);
  }
  return std::nullopt;
}

std::optional<Ladder> searched(const Attempt& start, bool takes_inexact_ones, Attempts singles,
                               Trials& trials) {
  if (!trials.unverifiable().empty()) return std::nullopt;
  std::erase_if(singles, [&](const Attempt& single) { return is_inexact(single) != takes_inexact_ones; });
  Beam beam(start, trials);
  try {
    beam.search(takes_inexact_ones);
    beam.try_all_hints_at_once();
  } catch (const Unsupported&) {
    // What has been found so far stands.
  }
  Attempts leaders = beam.leaders();
  leaders.pop_back();
  return first_that_holds(leaders, singles, start, trials);
}

}  // namespace

std::optional<Ladder> best_ladder(const std::vector<Attempt>& singles, Trials& trials) {
  return searched({}, false, singles, trials);
}

std::optional<Ladder> with_inexact_steps(const std::optional<Ladder>& exact,
                                         const std::vector<Attempt>& singles, Trials& trials) {
  std::optional<Ladder> found =
      searched(exact ? Attempt{exact->candidate, exact->steps.speedup} : Attempt{}, true, singles, trials);
  // Where its inexact steps proved idle, it is the exact one, timed again.
  if (found && !found->steps.is_inexact()) found.reset();
  return found;
}

Candidate replayed(Candidate start, const std::vector<Step>& steps,
                   const std::function<Candidate(const Candidate&, const Step&)>& after) {
  for (const Step& step : steps) start = after(start, step);
  return start;
}

}  // namespace clwhy::why
