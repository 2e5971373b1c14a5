#include "diagnose/why/search/trials.hpp"

#include "output/console.hpp"

namespace clwhy::why {
namespace {

constexpr double kShareToConfirm = 0.2;

}  // namespace

std::vector<std::size_t> DeviceTrials::launches_of(std::size_t unit) const {
  return Focus{subject_, subject_.units.at(unit)}.siblings();
}

std::vector<Offer> DeviceTrials::offers(const Transform& transform, const Candidate& candidate,
                                        std::size_t unit) {
  return workshop_.offers(transform, candidate, unit);
}

Candidate DeviceTrials::after(const Candidate& candidate, const Step& step) {
  if (lab_.seconds_left() <= 0) throw OutOfTime();
  return workshop_.after(candidate, step);
}

Candidate DeviceTrials::flattened(std::size_t unit, const std::string& reason) {
  return workshop_.flattened(unit, reason);
}

std::vector<fact::HostChange> DeviceTrials::host_changes(const Candidate& candidate) const {
  return workshop_.host_changes(candidate);
}

Launches DeviceTrials::launches(const Candidate& candidate, Effort effort) {
  try {
    return effort == Effort::screen ? workshop_.launches_to_screen(candidate)
                                    : workshop_.launches_of(candidate, subject_.launches);
  } catch (const Failure& failure) {
    throw Unsupported(brief(failure.what()));
  }
}

Speedup DeviceTrials::gain_over(const Candidate& rival, const Candidate& candidate, Effort effort) {
  std::vector<std::string> names;
  names.reserve(candidate.steps.size());
  for (const Step& step : candidate.steps)
    names.push_back(fmt::format("{} {}", step.transform->name, fmt::join(step.settings, " ")));
  show_progress(fmt::format("trying {}", fmt::join(names, ", ")));
  return meter_.speedup(rival.steps.empty() ? subject_.launches : launches(rival, effort),
                        launches(candidate, effort), effort);
}

std::string DeviceTrials::wrongness(const Candidate& candidate, Rigour rigour) {
  const Launches changed = launches(candidate);
  for (const auto& [known, known_rigour, wrong] : verdicts_) {
    if (known == changed && known_rigour == rigour) return wrong;
  }
  try {
    return std::get<std::string>(verdicts_.emplace_back(
        changed, rigour, verifier_.wrongness(candidate, subject_.index, subject_.launches, changed, rigour)));
  } catch (const Failure& failure) {
    return brief(failure.what());
  }
}

bool DeviceTrials::has_time() const { return lab_.share_left() > kShareToConfirm; }

}  // namespace clwhy::why
