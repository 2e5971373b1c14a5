// Takes steps on the first case of an experiment, whether or not they gain, and holds each result against the
// original: on that case, and on the first case of each further experiment. It runs under Oclgrind, which
// prints what it finds, unless a device is named.
//
//   check_steps PLAN gpu|cpu oclgrind|DEVICE EXPERIMENT...
//
// PLAN is `pairs` for every step and pair of steps, `sample` for one setting of each step and one longer
// sequence, or names such as `coarsen:1,stage`, for the patch of those steps. A number picks the setting.
#include <iostream>
#include <random>

#include "describe/choices.hpp"
#include "diagnose/findings/wording.hpp"
#include "diagnose/simulator.hpp"
#include "diagnose/why/patch/patch.hpp"
#include "diagnose/why/search/choice.hpp"
#include "diagnose/why/survey.hpp"
#include "run/supervisor.hpp"
#include "select/selection.hpp"
#include "support/files.hpp"

namespace clwhy::why {
namespace {

using Candidates = std::vector<Candidate>;

std::string title_of(const std::vector<Step>& steps) {
  std::vector<std::string> names;
  names.reserve(steps.size());
  for (const Step& step : steps)
    names.push_back(fmt::format("{}({})", step.transform->name, fmt::join(step.settings, " ")));
  return fmt::to_string(fmt::join(names, " "));
}

class Explorer {
 public:
  explicit Explorer(Workshop& workshop, std::size_t units) : workshop_(workshop), units_(units) {}

  Candidates pairs() {
    Candidates found;
    const auto transforms = all_transforms();
    for (auto first = transforms.begin(); first != transforms.end(); ++first) {
      if ((*first)->is_inexact) continue;
      const Candidates singles = after({}, **first, (*first)->tunes_launch ? 2 : SIZE_MAX);
      found.insert(found.end(), singles.begin(), singles.end());
      // Settings differ in more than numbers, so each second step starts from another.
      for (auto second = first + 1; second != transforms.end() && !singles.empty(); ++second) {
        const bool is_wanted = !(*second)->is_inexact &&
                               ((*first)->restructures || (*first)->opens_the_way || (*second)->restructures);
        for (std::size_t tried = 0; is_wanted && tried < singles.size(); ++tried) {
          const Candidates both = after(singles[(found.size() + tried) % singles.size()], **second, 1);
          found.insert(found.end(), both.begin(), both.end());
          if (!both.empty() || !(*second)->restructures) break;
        }
      }
    }
    return found;
  }

  Candidates sample(std::mt19937 random) {
    Candidates found;
    Candidate sequence;
    for (const Transform* transform : all_transforms()) {
      const bool is_hint = !transform->restructures && !transform->opens_the_way;
      if (transform->is_inexact || (is_hint && random() % 4 != 0)) continue;
      const Candidates single = is_hint ? Candidates{} : after({}, *transform, 1, random());
      found.insert(found.end(), single.begin(), single.end());
      const Candidates longer = random() % 4 == 0 ? Candidates{} : after(sequence, *transform, 1, random());
      if (!longer.empty()) sequence = longer.front();
    }
    if (!sequence.steps.empty()) found.push_back(sequence);
    return found;
  }

  Candidates named(const std::string& plan) {
    Candidates so_far(1);
    std::istringstream words(plan);
    for (std::string word; !so_far.empty() && std::getline(words, word, ',');) {
      const std::size_t colon = word.find(':');
      const auto transform = std::ranges::find(all_transforms(), word.substr(0, colon), &Transform::name);
      if (transform == all_transforms().end()) throw Refusal("no transform is called " + word);
      so_far = after(so_far.front(), **transform, 1,
                     colon == std::string::npos ? 0 : std::stoul(word.substr(colon + 1)));
    }
    return so_far;
  }

 private:
  // At most so many, trying the steps on offer from the one at `first`.
  Candidates after(const Candidate& base, const Transform& transform, std::size_t most,
                   std::size_t first = 0) {
    std::vector<Step> steps;
    for (std::size_t unit = 0; unit < units_; ++unit) {
      for (const Offer& offer : workshop_.offers(transform, base, unit)) {
        if (offer.add_up) steps.push_back(joined(offer.steps));
        if (!offer.add_up) steps.insert(steps.end(), offer.steps.begin(), offer.steps.end());
      }
    }
    Candidates found;
    for (std::size_t tried = 0; tried < steps.size() && found.size() < most; ++tried) {
      const Step& step = steps[(first + tried) % steps.size()];
      try {
        found.push_back(workshop_.after(base, step));
      } catch (const Unsupported& reason) {
        std::vector<Step> all = base.steps;
        all.push_back(step);
        std::cout << "refused " << title_of(all) << ": " << reason.what() << std::endl;
      }
    }
    return found;
  }

  Workshop& workshop_;
  std::size_t units_;
};

CaseRequest request_for(const std::filesystem::path& experiment, const DeviceInfo& device) {
  CaseRequest request{.experiment = experiment, .uses_check_values = true};
  request.setup.device = device;
  return request;
}

Case first_case(const CaseRequest& request) {
  const std::vector<Entry> entries = chosen_entries(request);
  Case variant = *cases_with_kernels(entries, "this test").front();
  variant.launches = default_launches(variant);
  variant.tunable = {};
  return variant;
}

// So that every step which a large case would get is on offer for a small one.
void pretend_it_is_large(Subject& subject, bool on_cpu) {
  subject.device.is_cpu = on_cpu;
  subject.device.compute_units = 1024;
  subject.device.local_bytes = std::min(subject.device.local_bytes, 48 * kKiB);
  for (Unit& unit : subject.units) {
    if (!unit.trace) continue;
    for (auto& loop : unit.trace->loops) loop.second.mean_tests = std::max(loop.second.mean_tests, 300.0);
  }
}

// As if each step had gained.
void print_patch(const Candidate& candidate, Remedy remedy, const CaseRequest& request,
                 const PatchBench& bench) {
  remedy.ladder.candidate = candidate;
  for (const Step& step : candidate.steps) remedy.ladder.steps.findings.push_back(finding_of(step, {}));
  const Patch patch = make_patch(request, {remedy}, bench);
  std::cout << patch.diff;
  for (const PatchNote& note : patch.notes) std::cout << "note: " << note.text << std::endl;
}

void check_steps(const std::vector<std::string>& words) {
  const std::string& plan = words.at(0);
  const std::string& device = words.at(2);
  // Inlining turns `restrict` into a call that Oclgrind does not know.
  const DeviceInfo info =
      device == kSimulator
          ? enter_simulator(words, "this test",
                            {"--data-races", "--local-mem-size", "4194304", "--build-options", "-Drestrict="})
          : describe_device(device);
  std::vector<Case> cases;
  for (const std::string& experiment : std::span(words).subspan(3))
    cases.push_back(first_case(request_for(experiment, info)));
  Lab lab({device}, cases);
  lab.allow(1e6);
  KernelCache cache(std::bind_front(&Lab::macros, &lab), {});
  Subject subject{0, info, all_buffers(*cases.at(0).problem, cases[0]), cases[0].launches};
  if (const std::string wrong = lab.wrongness(0, subject.launches); !wrong.empty()) throw Failure(wrong);
  std::cout << "ran the original" << std::endl;
  const Baseline baseline{.by_launch = {Samples(subject.launches.size(), 1)}};
  Meter meter(lab, subject, baseline);
  survey(subject, cache, meter);
  pretend_it_is_large(subject, words[1] == "cpu");
  std::cout << "traced it" << std::endl;

  Workshop workshop(subject, cache);
  Explorer explorer(workshop, subject.units.size());
  const bool is_named = plan != "pairs" && plan != "sample";
  const Candidates candidates = is_named          ? explorer.named(plan)
                                : plan == "pairs" ? explorer.pairs()
                                                  : explorer.sample(std::mt19937(std::hash<std::string>()(
                                                        subject.kernels.at(0)->program().text.chars)));
  if (is_named && !candidates.empty()) {
    const std::vector<Case> own{cases[0]};
    print_patch(candidates.front(), {subject, {.seconds = {1}}}, request_for(words[3], info),
                {own, 0, cache, lab});
  }
  Verifier verifier(subject, baseline, workshop, lab);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Launches& original = cases[index].launches;
    for (const Candidate& candidate : candidates) {
      std::string wrong;
      try {
        wrong = verifier.wrongness(candidate, index, original, workshop.launches_of(candidate, original),
                                   is_named ? Rigour::other_data : Rigour::own_data);
      } catch (const std::runtime_error& error) {
        wrong = error.what();
      }
      std::cout << (wrong.empty() ? "passed " : "FAILED ") << title_of(candidate.steps)
                << (wrong.empty() ? "" : ": " + wrong) << std::endl;
    }
  }
}

}  // namespace
}  // namespace clwhy::why

int main(int argc, char** argv) {
  try {
    clwhy::why::check_steps({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
