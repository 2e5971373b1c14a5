#include "trial/replacements.hpp"

#include "capture/program_variables.hpp"
#include "capture/replay.hpp"
#include "run/kernel_files.hpp"
#include "run/worker.hpp"
#include "support/files.hpp"
#include "trial/launch_formulas.hpp"
#include "trial/sources.hpp"

namespace clwhy::trial {
namespace {

namespace fs = std::filesystem;

struct Captured {
  std::string kernel;
  fs::path experiment;
  bool is_verified = false;
  capture::Origin origin;
};

std::vector<Captured> captured_in(const fs::path& folder) {
  const fs::path file = folder / "profile.json";
  if (!exists(file))
    throw Refusal(
        fmt::format("--try={} needs the folder of a capture, which has a profile.json", folder.string()));
  std::vector<Captured> all;
  try {
    const auto profile = nlohmann::json::parse(read_file(file));
    for (const nlohmann::json& kernel : profile.at("kernels")) {
      const nlohmann::json& experiment = kernel.at("experiment");
      if (experiment.is_null() || !exists(folder / experiment.get<std::string>())) continue;
      if (!kernel.contains("origin"))
        throw Refusal(file.string() + " is from a release before --try. Capture the program again");
      const nlohmann::json& origin = kernel.at("origin");
      all.push_back({kernel.at("name"),
                     folder / experiment.get<std::string>(),
                     kernel.at("verified"),
                     {origin.at("program"), origin.at("device"), origin.at("source_digest"),
                      origin.at("parameters"), origin.at("experiment")}});
    }
  } catch (const nlohmann::json::exception& error) {
    throw Refusal(fmt::format("{} is no profile of a capture: {}", file.string(), error.what()));
  }
  if (all.empty()) throw Refusal(folder.string() + " has no experiment to try");
  return all;
}

// A user's own version is a second variant, so the last one counts.
Version version_in(Experiment experiment) {
  const VariantSpec variant = experiment.variants.back();
  for (const Variable& variable : experiment.variables) {
    if (variable.values.size() > 1)
      variable.place.refuse("--try runs one version of a kernel, so give " + variable.name + " one value");
  }
  const std::vector<Launch> launches = launches_at(experiment, variant, points_of(experiment).front());
  if (launches.size() != 1)
    variant.place.refuse("--try puts one launch in place of the program's, and this variant has several");
  return {std::move(experiment), variant, launches.front()};
}

std::string options_of(const Launch& launch) {
  std::string options;
  for (const Define& define : launch.defines) options += fmt::format("-D{}={} ", define.name, define.text);
  return options + launch.user->options;
}

struct Candidate {
  explicit Candidate(Captured from)
      : captured(std::move(from)),
        now(version_in(read_experiment(captured.experiment))),
        then(version_in(as_captured())) {}

  // The file that it named may be gone by now, and is not needed.
  [[nodiscard]] Experiment as_captured() const {
    std::string text = captured.origin.experiment;
    const std::size_t source = text.find("\nsource = ");
    if (source != std::string::npos)
      text.replace(source, text.find('\n', source + 1) - source,
                   "\nsource = " + nlohmann::json(fs::absolute(now.variant.source).string()).dump());
    return read_experiment(captured.experiment, {}, text);
  }

  [[nodiscard]] bool is_changed() const {
    const auto texts = [](const Version& version) {
      const LaunchSpec& spec = version.spec();
      return std::tuple(formulas_of(spec.global), formulas_of(spec.local), formulas_of(spec.global_offset),
                        spec.kernel, version.launch.args, version.launch.global, options_of(version.launch));
    };
    return capture::source_digest(now.launch) != captured.origin.source_digest || texts(now) != texts(then);
  }

  Captured captured;
  Version now;
  Version then;
};

// A running kernel cannot be cancelled, so one that crashes or hangs must do so here and not in the program.
void require_it_ends(const Candidate& candidate, const std::string& device, watchdog::Limits limits) {
  try {
    capture::replay_seconds(candidate.now.experiment, device, limits);
  } catch (const Died& death) {
    throw Failure(fmt::format("{}: the program was not run, since on the experiment's own data {}",
                              candidate.captured.experiment.string(), death.what()));
  } catch (const std::runtime_error&) {
    return;  // the program's own launches tell more of a wrong result
  }
}

capture::Replacement replacement_for(const Candidate& candidate, const TrialRequest& request,
                                     const fs::path& scratch) {
  const auto& [captured, now, then] = candidate;
  if (const auto variable = capture::program_variable_in(KernelFiles({}).with_headers(now.launch)))
    now.variant.place.refuse("--try cannot replace a kernel of a source with the program-scope variable " +
                             *variable + ", since the replacement would have a copy of its own");
  const std::string device = request.device.empty() ? captured.origin.device : request.device;
  Signature signature;
  try {
    signature = signatures_in(now.launch, device, request.limits).front();
  } catch (const Failure& failure) {
    throw Refusal(fmt::format("{}: {}", captured.experiment.string(), failure.what()));
  }
  capture::Replacement replacement = launch_formulas(now, then, signature, captured.origin.parameters);
  replacement.kernel = captured.kernel;
  replacement.program = captured.origin.program;
  const FreeSource source = free_source(now.launch, options_of(now.launch), scratch);
  replacement.source = source.text;
  replacement.options = source.options;
  require_it_ends(candidate, device, request.limits);
  return replacement;
}

}  // namespace

Replacements read_replacements(const TrialRequest& request, const fs::path& scratch) {
  std::vector<Candidate> candidates;
  for (const Captured& captured : captured_in(request.folder)) candidates.emplace_back(captured);
  Replacements found{.is_any_changed = std::ranges::any_of(candidates, &Candidate::is_changed)};
  std::erase_if(candidates, [&](const Candidate& one) {
    return found.is_any_changed ? !one.is_changed() : !one.captured.is_verified;
  });
  if (candidates.empty()) throw Refusal("no experiment in " + request.folder.string() + " has been changed");
  if (candidates.size() > capture::Board::kMostReplacements)
    throw Refusal(fmt::format("--try replaces at most {} kernels", capture::Board::kMostReplacements));
  for (const Candidate& candidate : candidates)
    found.all.push_back(
        replacement_for(candidate, request, scratch / fmt::format("headers{}", found.all.size())));
  return found;
}

}  // namespace clwhy::trial
