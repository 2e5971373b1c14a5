#include "diagnose/why/patch/patch.hpp"

#include <algorithm>

#include "diagnose/findings/wording.hpp"
#include "diagnose/why/patch/diff.hpp"
#include "diagnose/why/patch/experiment_edits.hpp"
#include "diagnose/why/search/ledger.hpp"
#include "experiment/cases.hpp"
#include "measure/statistics.hpp"
#include "output/console.hpp"
#include "output/words.hpp"
#include "support/files.hpp"

namespace clwhy::why {
namespace {

namespace fs = std::filesystem;

constexpr Sampling kSampling{.least = 10, .most = 60, .seconds = 0.6};

// On a CPU, a strided kernel's time depends on where its buffers' pages lie, and on the machine's load.
constexpr double kUnlikeTime = 1.25;

// The user's files, with the fixes so far.
struct PatchedFiles {
  FileTexts sources;
  std::string experiment;
};

class Patcher {
 public:
  Patcher(const CaseRequest& request, const PatchBench& bench)
      : request_(request), bench_(bench), files_{.experiment = read_file(request.experiment)} {}

  // Where the whole sequence fails another case, its last steps are left out.
  void add(const Remedy& remedy) {
    const std::size_t index = remedy.subject.index;
    const Name& name = bench_.cases[index].name;
    const auto is_patched = [&](const Launch& launch) {
      return patched_kernels_.contains({launch.user->folder + "/" + launch.file, launch.kernel});
    };
    if (!variants_.insert(name.variant()).second) return;
    if (std::ranges::any_of(remedy.subject.launches, is_patched))
      return leave_out(remedy, 0, "the patch already changes that kernel for another variant");
    show_progress(name.text() + ": trying the patch");
    std::string first_reason;
    for (std::size_t count = remedy.ladder.candidate.steps.size(); count > 0; --count) {
      try {
        if (count < remedy.ladder.candidate.steps.size() &&
            remedy.ladder.steps.findings[count - 1].speedup.value < kSmallestGain)
          continue;
        adopt(remedy, count);
        if (!first_reason.empty()) leave_out(remedy, count, first_reason);
        return;
      } catch (const std::runtime_error& reason) {
        if (first_reason.empty()) first_reason = brief(reason.what());
      }
    }
    leave_out(remedy, 0, first_reason);
  }

  Patch finish() {
    // A link is followed, since patch does not write through one.
    FileTexts changed{{fs::canonical(request_.experiment), files_.experiment}};
    for (const auto& [path, text] : files_.sources) changed[fs::canonical(path)] = text;
    std::erase_if(changed, [](const auto& file) { return file.second == read_file(file.first); });
    patch_.folder = fs::canonical(fs::absolute(request_.experiment).parent_path());
    for (const auto& file : changed) {
      while (*file.first.lexically_relative(patch_.folder).begin() == "..")
        patch_.folder = patch_.folder.parent_path();
    }
    for (const auto& [path, text] : changed)
      patch_.diff += unified_diff(path.lexically_relative(patch_.folder), read_file(path), text);
    return patch_;
  }

 private:
  void leave_out(const Remedy& remedy, std::size_t kept, const std::string& reason) {
    const std::size_t index = remedy.subject.index;
    const std::vector<Finding>& steps = remedy.ladder.steps.findings;
    const Combination rest{{steps.begin() + static_cast<std::ptrdiff_t>(kept), steps.end()}};
    patch_.notes.push_back({fmt::format("Left out for {}: {}, because {}", bench_.cases[index].name.text(),
                                        words_of(rest).title, reason)});
    if (kept == 0) patch_.held[index] = std::nullopt;
  }

  void adopt(const Remedy& remedy, std::size_t count) {
    const Subject& subject = remedy.subject;
    const Name& name = bench_.cases[subject.index].name;
    Workshop workshop(subject, bench_.cache);
    const std::vector<Step>& all = remedy.ladder.candidate.steps;
    const Candidate candidate =
        replayed({.files = files_.sources}, {all.begin(), all.begin() + static_cast<std::ptrdiff_t>(count)},
                 std::bind_front(&Workshop::after, &workshop));
    VariantChange change{.variant = name.variant(), .options = candidate.options};
    for (const Launch& launch : subject.launches) {
      if (const Relaunch* relaunch = workshop.relaunch_of(candidate, launch))
        change.relaunches[launch.user->position] = *relaunch;
    }
    const PatchedFiles files{workshop.annotated(candidate),
                             with_change(files_.experiment, experiment_in(files_), change)};
    const std::map<std::size_t, Launches> changed = changed_cases(files);
    if (!changed.contains(subject.index)) throw Unsupported("its values come from a tuning file");
    Verifier verifier(subject, remedy.baseline, workshop, bench_.lab);
    // Its own case comes first, since the lab still holds that one.
    require_right(subject.index, changed.at(subject.index), candidate, subject.index, verifier);
    const std::string gain = gain_text(remedy, changed.at(subject.index));
    for (const auto& [index, launches] : changed) {
      if (index != subject.index) require_right(index, launches, candidate, subject.index, verifier);
    }

    files_ = files;
    for (const Step& step : candidate.steps) {
      const Launch& launch = subject.launches[subject.units[step.unit].typical()];
      patched_kernels_.emplace(launch.user->folder + "/" + launch.file, launch.kernel);
    }
    const Combination held{{remedy.ladder.steps.findings.begin(),
                            remedy.ladder.steps.findings.begin() + static_cast<std::ptrdiff_t>(count)},
                           remedy.ladder.steps.findings[count - 1].speedup,
                           workshop.host_changes(candidate),
                           candidate.rounds,
                           source_diff(subject, files.sources)};
    if (count < all.size()) patch_.held[subject.index] = held;
    patch_.notes.push_back({name.text() + ": " + gain});
    if (!held.host.empty()) patch_.notes.push_back({"Host: " + host_text(held.host), true});
    if (!verifier.has_excused(changed.at(subject.index))) return;
    excused_.insert(name.variant());
    patch_.notes.push_back(
        {"Its sums differ from the original's by more than the tolerance, but are as close to the "
         "double-precision result as the original's are. To compare it with the original or its output, give "
         "the experiment a larger tolerance."});
  }

  [[nodiscard]] Experiment experiment_in(const PatchedFiles& files) const {
    return read_experiment(request_.experiment, request_.settings, files.experiment);
  }

  // By the index of each case whose launches or source these files change.
  std::map<std::size_t, Launches> changed_cases(const PatchedFiles& files) {
    std::map<std::size_t, Launches> changed;
    const auto middle = bench_.cases.begin() + static_cast<std::ptrdiff_t>(bench_.first_at_check_sizes);
    for (const bool at_check_sizes : {false, true}) {
      const std::ranges::subrange known = at_check_sizes
                                              ? std::ranges::subrange(middle, bench_.cases.end())
                                              : std::ranges::subrange(bench_.cases.begin(), middle);
      if (known.empty()) continue;
      const Experiment patched =
          at_check_sizes ? at_check_values(experiment_in(files)) : experiment_in(files);
      for (const Entry& entry : describe_experiment(patched, request_.setup, nullptr, false)) {
        const auto old =
            std::ranges::find_if(known, [&](const Case& one) { return one.name == entry.name(); });
        if (old == known.end()) continue;
        Launches launches = entry.subject().launches;
        const std::string source =
            files.sources.empty() ? "" : bench_.cache.changed_source(launches.front(), files.sources);
        for (std::size_t index = 0; index < launches.size(); ++index) {
          launches[index].user->kernel_place = old->launches[index].user->kernel_place;
          launches[index].user->args_place = old->launches[index].user->args_place;
          launches[index].rewritten = source;
        }
        if (launches != old->launches) changed[old - bench_.cases.begin()] = launches;
      }
    }
    return changed;
  }

  // False for a case that the original does not get right either.
  bool can_judge(std::size_t index) {
    try {
      return bench_.cases[index].skip.empty() && bench_.lab.baseline(index).unverifiable.empty();
    } catch (const OutOfTime&) {
      throw;
    } catch (const std::runtime_error&) {
      return false;
    }
  }

  void require_right(std::size_t index, const Launches& launches, const Candidate& candidate, std::size_t own,
                     Verifier& verifier) {
    const Case& variant = bench_.cases[index];
    const bool is_at_check_sizes = index >= bench_.first_at_check_sizes;
    std::string wrong;
    try {
      const Rigour rigour = index == own || is_at_check_sizes ? Rigour::other_data : Rigour::own_data;
      wrong = variant.name.variant() == bench_.cases[own].name.variant()
                  ? verifier.wrongness(candidate, index, variant.launches, launches, rigour)
              : excused_.contains(variant.name.variant()) ? ""
                                                          : bench_.lab.wrongness(index, launches);
    } catch (const OutOfTime&) {
      throw;
    } catch (const std::runtime_error& error) {
      wrong = error.what();
    }
    if (!wrong.empty() && can_judge(index))
      throw Unsupported(fmt::format("{} would then fail{}: {}", variant.name.text(),
                                    is_at_check_sizes ? " at the sizes of [check]" : "", brief(wrong)));
  }

  // Returns the gain, and the original's time that it is held against.
  std::pair<Speedup, double> time_patch(const Remedy& remedy, const Launches& launches) {
    const std::size_t index = remedy.subject.index;
    const Samples& baseline = remedy.baseline.seconds;
    const bool is_slow = median(baseline) >= kSlowCaseSeconds;
    if (is_slow && remedy.ladder.steps.speedup.value >= kBeyondDrift)
      return {speedup_over_baseline(baseline, index, launches, bench_.lab), median(baseline)};
    const std::vector<Samples> times = bench_.lab.time(index, {bench_.cases[index].launches, launches},
                                                       is_slow ? Sampling{3, 3} : kSampling);
    return {speedup_of(times[0], times[1]), median(times[0])};
  }

  std::string gain_text(const Remedy& remedy, const Launches& launches) {
    try {
      const double before = median(remedy.baseline.seconds);
      const auto [speedup, now] = time_patch(remedy, launches);
      const std::string change =
          std::max(now / before, before / now) < kUnlikeTime
              ? ""
              : fmt::format(". In this timing the original took {} and not {}, so the gain varies too",
                            duration_text(now), duration_text(before));
      if (speedup.low > 1)
        return fmt::format("{}× faster with the patched files (verified){}", figure(speedup.value), change);
      return fmt::format(
          "the patched files are verified, but the gain did not repeat ({}× to {}×). Time them before you "
          "keep them",
          figure(speedup.low), figure(speedup.high));
    } catch (const std::runtime_error& reason) {
      return "the patched files are verified, but not timed: " + brief(reason.what());
    }
  }

  const CaseRequest& request_;
  const PatchBench& bench_;
  PatchedFiles files_;
  std::set<std::string> variants_;
  std::set<std::string> excused_;  // those that miss the tolerance by being more accurate
  std::set<std::pair<std::string, std::string>> patched_kernels_;
  Patch patch_;
};

}  // namespace

std::string source_diff(const Subject& subject, FileTexts changed) {
  std::string diff;
  for (const Unit& unit : subject.units) {
    for (const SourceFile& file : subject.kernels[unit.typical()]->program().sources.files) {
      if (const auto text = changed.extract(file.path))
        diff += unified_diff(file.name, file.text, text.mapped());
    }
  }
  return diff;
}

Patch make_patch(const CaseRequest& request, std::vector<Remedy> remedies, const PatchBench& bench) {
  // In a sweep, the patch is chosen for the slowest case.
  std::ranges::stable_sort(remedies, std::greater<>(),
                           [](const Remedy& remedy) { return median(remedy.baseline.seconds); });
  Patcher patcher(request, bench);
  for (const Remedy& remedy : remedies) patcher.add(remedy);
  return patcher.finish();
}

}  // namespace clwhy::why
