#include "diagnose/why/search/verifier.hpp"

#include <algorithm>

#include "diagnose/why/steering.hpp"

namespace clwhy::why {

std::set<std::string> free_buffers(const Subject& subject) {
  std::set<std::string> found;
  for (const Buffer& buffer : subject.buffers) {
    const auto takes_it = [&](const Launch& launch) { return launch.takes(buffer.name); };
    if (buffer.fill && buffer.role != Role::scratch && std::ranges::any_of(subject.launches, takes_it) &&
        steers_nothing(buffer.name, subject))
      found.insert(buffer.name);
  }
  return found;
}

Verifier::Verifier(const Subject& subject, const Baseline& baseline, Workshop& workshop, Lab& lab)
    : subject_(subject),
      workshop_(workshop),
      lab_(lab),
      free_buffers_(free_buffers(subject)),
      obstacle_(baseline.unverifiable) {
  std::size_t inputs = 0;
  std::size_t stuck = 0;
  bool has_varied_data = false;
  for (const Buffer& buffer : subject.buffers) {
    const auto takes_it = [&](const Launch& launch) { return launch.takes(buffer.name); };
    if (!buffer.fill || std::ranges::none_of(subject.launches, takes_it)) continue;
    const bool is_constant = baseline.constant_buffers.contains(buffer.name);
    const bool is_input = buffer.role == Role::input;
    inputs += is_input ? 1 : 0;
    stuck += is_input && is_constant && !free_buffers_.contains(buffer.name) ? 1 : 0;
    has_constant_data_ |= is_input && is_constant;
    has_varied_data |= !is_constant;
  }
  has_constant_data_ |= !has_varied_data;
  if (obstacle_.empty() && inputs > 0 && stuck == inputs && !has_varied_data)
    obstacle_ =
        "its inputs are constant and decide its addresses or loop bounds, so a fix cannot be verified on "
        "other data";
}

bool Verifier::sums_are_as_accurate(const Candidate& candidate, std::size_t index, const Launches& original,
                                    const Launches& changed) {
  if (!candidate.before_reordering || !subject_.device.has_double) return false;
  Candidate precise = *candidate.before_reordering;
  try {
    for (std::size_t unit = 0; unit < subject_.units.size(); ++unit) {
      if (std::ranges::count(candidate.steps, unit, &Step::unit) > 0)
        precise = workshop_.after(precise, {.transform = &kWidenSums, .unit = unit});
    }
    return lab_.is_as_accurate(index, original, changed, workshop_.launches_of(precise, original));
  } catch (const OutOfTime&) {
    throw;
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::string Verifier::wrongness(const Candidate& candidate, std::size_t index, const Launches& original,
                                const Launches& changed, Rigour rigour) {
  if (std::string wrong = lab_.wrongness(index, changed); !wrong.empty()) {
    if (!sums_are_as_accurate(candidate, index, original, changed)) return wrong;
    excused_.push_back(changed);
  }
  // An inexact step is meant to differ there.
  const auto is_inexact = [](const Step& step) { return step.transform->is_inexact; };
  if (free_buffers_.empty() || candidate.files.empty() || std::ranges::any_of(candidate.steps, is_inexact) ||
      (rigour == Rigour::own_data && !has_constant_data_))
    return "";
  const DataTrial trial{free_buffers_, candidate.rounds, candidate.before_reordering != nullptr};
  try {
    return lab_.disagreement(index, original, changed, trial);
  } catch (const Died& death) {
    try {
      lab_.disagreement(index, original, original, trial);
    } catch (const Died&) {
      return "";  // the original does not take such data either
    }
    return std::string("on other data, ") + death.what();
  }
}

}  // namespace clwhy::why
