#include "measure/tuner.hpp"

#include <cmath>
#include <fstream>
#include <utility>

#include "describe/choices.hpp"
#include "measure/search.hpp"
#include "measure/statistics.hpp"
#include "measure/timer.hpp"
#include "run/driver_cache.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

// Another device, driver, size, source or shortlist gets a search of its own.
std::string name_in_cache(const Case& variant, const Programs& programs) {
  const DeviceInfo& device = programs.device().info;
  std::string subject =
      fmt::format("{} {} {} {}", device.name, device.driver, device.compute_units, variant.name.text());
  for (const Choice& choice : shortlist(variant.tunable)) {
    subject += to_string(choice);
    for (const Launch& launch : variant.tunable.launches(choice))
      subject += fmt::format("{}{}", fmt::join(launch.global, "x"), programs.files().with_headers(launch));
  }
  return fmt::format("{:016x}", std::hash<std::string>{}(subject));
}

}  // namespace

// Times the candidates of one case.
class Tuner::Trials {
 public:
  Trials(const Case& variant, Workspace& workspace, Programs& programs, Clocks clocks)
      : variant_(variant), workspace_(workspace), programs_(programs), clocks_(clocks) {}

  // Throws Unsupported or Failure.
  double seconds_of(const Selection& candidate) {
    constexpr double kSamplingSeconds = 0.02;
    constexpr double kPatientSeconds = 0.1;  // three samples often pick the wrong winner on a shared CPU
    const std::unique_ptr<Execution> execution = start_case(variant_, candidate, workspace_, programs_);
    Verification verification = verify(variant_, *execution, workspace_);
    Series series({Timer(*execution, clocks_)}, clocks_.trusted);
    series.fill([&](const Series& so_far) {
      if (so_far.size() > 0 && so_far.last().back() > kHopeless * best_ + kPatientSeconds) return false;
      return so_far.size() < 3 ||
             so_far.wall_seconds() < (so_far.size() < 9 ? kPatientSeconds : kSamplingSeconds);
    });
    if (variant_.problem->is_users) verify_again(variant_, *execution, workspace_, 0, verification);
    if (series.distrusts_events() && std::exchange(clocks_.trusted, Clock::host) == Clock::events)
      changed_clock_ = std::isfinite(best_);
    best_ = std::min(best_, median(series.first()));
    return median(series.first());
  }

  // Nothing if the device cannot run it. A Failure names the choice.
  std::optional<double> seconds_of_choice(const Choice& choice) {
    try {
      return seconds_of({.choice = choice});
    } catch (const Unsupported&) {
      return std::nullopt;
    } catch (const WrongResult& wrong) {
      throw WrongResult(fmt::format("with {}: {}", to_string(choice), wrong.what()));
    } catch (const Failure& failure) {
      throw Failure(fmt::format("with {}: {}", to_string(choice), failure.what()));
    }
  }

  // Whether the earlier candidates were timed by events that have since proved wrong.
  bool must_start_again() { return std::exchange(changed_clock_, false); }

 private:
  static constexpr double kHopeless = 2;  // times the best so far

  const Case& variant_;
  Workspace& workspace_;
  Programs& programs_;
  Clocks clocks_;
  double best_ = std::numeric_limits<double>::infinity();
  bool changed_clock_ = false;
};

Tuner::Tuner(TuningOptions options, const DeviceInfo& device, const std::filesystem::path& kernel_dir,
             Clocks clocks)
    : options_(std::move(options)), file_(options_.file, device, KernelFiles(kernel_dir)), clocks_(clocks) {}

Selection Tuner::best_choice(const Case& variant, Trials& trials) const {
  const auto seconds_of = [&](const Choice& choice) {
    const std::optional<double> seconds = trials.seconds_of_choice(choice);
    if (seconds && options_.log) options_.log(variant, choice, *seconds);
    return seconds;
  };
  return {search(variant.tunable, options_.seconds, seconds_of), ChoiceOrigin::tuned};
}

Selection Tuner::first_use_choice(const Case& variant, Trials& trials, const Programs& programs) const {
  const std::vector<Choice> choices = shortlist(variant.tunable);
  const std::filesystem::path file = options_.cache / name_in_cache(variant, programs);
  std::string kept;
  std::getline(std::ifstream(file), kept);
  for (const Choice& choice : choices) {
    if (to_string(choice) == kept) return {choice, ChoiceOrigin::first_use};
  }
  Choice winner;
  do {
    winner = short_search(choices, std::bind_front(&Trials::seconds_of_choice, &trials));
  } while (trials.must_start_again());
  keep_in_cache(file, to_string(winner) + "\n", "times the tuned kernels' settings");
  return {winner, ChoiceOrigin::first_use};
}

// A way that gives a wrong result is no rival, but need not cost the library its row.
Selection Tuner::fastest_way(const Case& variant, Trials& trials) {
  Selection best;
  double best_seconds = std::numeric_limits<double>::infinity();
  for (std::size_t way = 0; way < variant.peer.ways.size(); ++way) {
    try {
      const double seconds = trials.seconds_of({.way = way});
      if (seconds < best_seconds) std::tie(best.way, best_seconds) = std::pair(way, seconds);
    } catch (const Unsupported&) {
      continue;
    } catch (const Failure&) {
      best.wrong_ways.push_back(variant.peer.ways[way].name);
      if (std::isinf(best_seconds)) best.way = way;  // if none is right, the row then says why
    }
  }
  return best;
}

Selection Tuner::operator()(const Case& variant, Workspace& workspace, Programs& programs) {
  const bool has_ways = variant.peer.ways.size() > 1;
  const Tunable& tunable = variant.tunable;
  if (!has_ways && !tunable.launches) return {};
  const bool is_asked = !has_ways && options_.tune && tunable.search != WhenToSearch::always;
  Trials trials(variant, workspace, programs, clocks_);
  if (!has_ways && !is_asked) {
    if (const std::optional<Choice> saved = file_.find(variant)) return {saved, ChoiceOrigin::saved};
    if (!options_.cache.empty() && shortlist(tunable).size() > 1)
      return first_use_choice(variant, trials, programs);
    if (tunable.search == WhenToSearch::on_request) return {default_choice(tunable)};
  }
  Selection found;
  do {
    found = has_ways ? fastest_way(variant, trials) : best_choice(variant, trials);
  } while (trials.must_start_again());
  if (!has_ways && !found.choice) return {default_choice(tunable)};
  if (is_asked) file_.save(variant, *found.choice);
  return found;
}

}  // namespace clwhy
