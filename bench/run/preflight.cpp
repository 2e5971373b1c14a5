#include "run/preflight.hpp"

#include "describe/choices.hpp"
#include "run/signature.hpp"
#include "run/watchdog.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

struct LaunchInCase {
  const Case* variant;
  Launch launch;
};

std::optional<std::string> mistake_in(const LaunchInCase& use, Programs& programs) {
  const watchdog::Deadline deadline(watchdog::Scope::whole_case);
  try {
    match_signature(use.launch, all_buffers(*use.variant->problem, *use.variant), programs);
  } catch (const Failure& failure) {
    return failure.what();
  } catch (const Unsupported&) {
    return std::nullopt;  // the case is skipped when its turn comes
  }
  return std::nullopt;
}

}  // namespace

void require_launchable(const std::vector<Entry>& entries, Programs& programs) {
  std::map<std::string, std::vector<LaunchInCase>> uses;  // of each launch in the file
  for (const Entry& entry : entries) {
    const Case* variant = entry.cases().back();
    for (const Launch& launch : default_launches(*variant)) {
      if (launch.user) uses[launch.user->kernel_place + launch.kernel].push_back({variant, launch});
    }
  }
  for (const auto& [place, sweep] : uses) {
    const std::optional<std::string> mistake = mistake_in(sweep.front(), programs);
    if (mistake && mistake_in(sweep.back(), programs)) throw Refusal(*mistake);
  }
}

}  // namespace clwhy
