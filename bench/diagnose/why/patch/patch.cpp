#include "diagnose/why/patch/patch.hpp"

#include <algorithm>

#include "diagnose/findings/wording.hpp"
#include "diagnose/why/patch/diff.hpp"
#include "diagnose/why/patch/experiment_edits.hpp"
#include "diagnose/why/patch/source_edits.hpp"
#include "experiment/cases.hpp"
#include "output/console.hpp"
#include "output/words.hpp"
#include "support/files.hpp"

namespace clwhy::why {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostVerified = 12;
constexpr Sampling kSampling{.least = 10, .most = 60, .seconds = 0.6};

// The fixes so far.
struct Draft {
  std::map<std::string, Rewrite> rewrites;  // by variant, and in it by the launch's position in the file
  FileEdits sources;
};

// A launch that the file repeats is written there once.
Rewrite by_position(const Rewrite& rewrite, const Subject& subject) {
  Rewrite once;
  for (const auto& [launch, change] : rewrite.changes)
    once.changes.emplace(subject.launches[launch].user->position, change);
  return once;
}

class Patcher {
 public:
  Patcher(const CaseRequest& request, const std::vector<Case>& cases, KernelCache& cache, Lab& lab)
      : path_(request.experiment),
        folder_(fs::absolute(path_).parent_path().lexically_normal()),
        text_(read_file(path_)),
        experiment_(read_experiment(path_, request.settings)),
        request_(request),
        cases_(cases),
        cache_(cache),
        lab_(lab) {}

  void add(const Remedy& remedy) {
    const Case& variant = cases_[remedy.subject.index];
    if (!seen_.insert(variant.name.variant()).second) return;
    show_progress(variant.name.text() + ": trying the patch");
    bool has_added = false;
    for (const Measured& fix : remedy.fixes) {
      try {
        draft_ = with(fix, remedy.subject);
        has_added = true;
      } catch (const std::runtime_error& reason) {
        notes_.push_back(fmt::format("Left out for {}: {}, because {}", variant.name.text(),
                                     words_of(fix.finding).title, brief(reason.what())));
      }
    }
    if (has_added) patched_.push_back(remedy.subject.index);
  }

  Patch finish() {
    Patch patch;
    for (const std::size_t index : patched_)
      patch.notes.push_back(fmt::format("{}: {}", cases_[index].name.text(), gain_text(index)));
    for (const auto& [path, edits] : draft_.sources)
      patch.diff += unified_diff(name_of(path), read_file(path), edits);
    patch.diff +=
        unified_diff(path_.filename(), text_, experiment_edits(text_, experiment_, draft_.rewrites));
    std::ranges::move(notes_, std::back_inserter(patch.notes));
    return patch;
  }

 private:
  [[nodiscard]] std::string name_of(const fs::path& path) const {
    const fs::path name = path.lexically_relative(folder_);
    if (name.empty() || *name.begin() == "..")
      throw Unsupported(path.filename().string() +
                        " lies outside the experiment's folder, where patch does not write");
    return name;
  }

  Draft with(const Measured& fix, const Subject& subject) {
    // Other ids or another pitch, unlike another rounding, would break a kernel that the experiment does not
    // run.
    const Cause cause = fix.finding.cause;
    const bool is_structural =
        cause == Cause::uncoalesced || cause == Cause::bank_conflicts || cause == Cause::local_pitch;
    for (const auto& [launch, change] : fix.rewrite.changes) {
      if (is_structural) require_own_code(subject.kernels[launch]->program(), change.edits);
    }
    for (InMacros in_macros = is_structural ? InMacros::write_out : InMacros::edit_definition;;
         in_macros = InMacros::write_out) {
      Draft draft = draft_;
      Rewrite& own = draft.rewrites[cases_[subject.index].name.variant()];
      const std::optional<Rewrite> both = merged(own, by_position(fix.rewrite, subject));
      if (!both) throw Unsupported("another fix reshapes the same launch");
      own = *both;
      try {
        for (const auto& [launch, change] : fix.rewrite.changes) {
          if (!change.edits.empty())
            add_source_edits(subject.kernels[launch]->program(), change.edits, in_macros, draft.sources);
        }
        for (const auto& file : draft.sources) std::ignore = name_of(file.first);
        require_right(draft, subject.index);
        return draft;
      } catch (const std::runtime_error&) {
        if (in_macros == InMacros::write_out) throw;
      }
    }
  }

  // By the index of each case whose launches the draft changes.
  std::map<std::size_t, Launches> patched_launches(const Draft& draft) {
    const Experiment patched = read_experiment(
        path_, request_.settings, experiment_edits(text_, experiment_, draft.rewrites).applied_to(text_));
    std::map<std::size_t, Launches> changed;
    for (const Entry& entry : describe_experiment(patched, request_.setup, nullptr, false)) {
      const auto old = std::ranges::find(cases_, entry.name(), &Case::name);
      if (old == cases_.end()) continue;
      Launches launches = entry.subject().launches;
      for (std::size_t index = 0; index < launches.size(); ++index) {
        Launch& launch = launches[index];
        launch.user->kernel_place = old->launches[index].user->kernel_place;
        launch.user->args_place = old->launches[index].user->args_place;
      }
      if (const std::string source = patched_source(launches.front(), draft); !source.empty()) {
        for (Launch& launch : launches) launch.rewritten = source;
      }
      if (launches != old->launches) changed[old - cases_.begin()] = launches;
    }
    return changed;
  }

  // Nothing if none of its files is edited.
  std::string patched_source(const Launch& launch, const Draft& draft) {
    std::set<fs::path> files = headers_of(launch);
    files.insert(fs::path(launch.user->folder) / launch.file);
    const auto is_edited = [&](const fs::path& file) {
      return std::ranges::any_of(draft.sources,
                                 [&](const auto& edited) { return is_same_file(file, edited.first); });
    };
    return std::ranges::any_of(files, is_edited) ? cache_.sources_of(launch).joined(draft.sources).chars : "";
  }

  bool can_judge(std::size_t index) {
    try {
      return cases_[index].skip.empty() && lab_.baseline(index).unverifiable.empty();
    } catch (const OutOfTime&) {
      throw;
    } catch (const std::runtime_error&) {
      return false;
    }
  }

  // A file serves other variants and sizes too.
  void require_right(const Draft& draft, std::size_t own) {
    const std::map<std::size_t, Launches> changed = patched_launches(draft);
    if (!changed.contains(own)) throw Unsupported("its values come from a tuning file");
    std::vector<std::size_t> order{own};
    for (const auto& [index, launches] : changed) {
      for (std::size_t launch = 0; launch < launches.size(); ++launch) {
        const Launch& old = cases_[index].launches[launch];
        if (product(old.global) == product(launches[launch].global) &&
            product(launches[launch].launched_global()) > product(old.launched_global()))
          throw Unsupported("the new groups do not divide the launch of " + cases_[index].name.text());
      }
      if (index != own) order.push_back(index);
    }
    const std::size_t step = ceil_div(order.size(), kMostVerified);
    for (std::size_t next = 0; next < order.size(); next += step) {
      const std::size_t index = order[next];
      const std::string wrong = lab_.wrongness(index, changed.at(index));
      if (!wrong.empty() && can_judge(index))
        throw Unsupported(fmt::format("{} would then be wrong", cases_[index].name.text()));
    }
  }

  std::string gain_text(std::size_t index) {
    try {
      const std::vector<Samples> times =
          lab_.time(index, {cases_[index].launches, patched_launches(draft_).at(index)}, kSampling);
      const Speedup speedup = speedup_of(times[0], times[1]);
      if (speedup.low > 1)
        return fmt::format("{}× faster with the patched files (verified)", figure(speedup.value));
      return fmt::format(
          "the patched files are verified, but the gain did not repeat ({}× to {}×). Time them before you "
          "keep them",
          figure(speedup.low), figure(speedup.high));
    } catch (const std::runtime_error& reason) {
      return "the patched files are verified, but not timed: " + brief(reason.what());
    }
  }

  fs::path path_;
  fs::path folder_;
  std::string text_;
  Experiment experiment_;
  const CaseRequest& request_;
  const std::vector<Case>& cases_;
  KernelCache& cache_;
  Lab& lab_;
  Draft draft_;
  std::set<std::string> seen_;
  std::vector<std::size_t> patched_;
  std::vector<std::string> notes_;
};

}  // namespace

Patch make_patch(const CaseRequest& request, const std::vector<Case>& cases, std::vector<Remedy> remedies,
                 KernelCache& cache, Lab& lab) {
  // Of a sweep, the slowest point decides.
  std::ranges::stable_sort(remedies, std::greater<>(), &Remedy::seconds);
  Patcher patcher(request, cases, cache, lab);
  for (const Remedy& remedy : remedies) patcher.add(remedy);
  return patcher.finish();
}

}  // namespace clwhy::why
