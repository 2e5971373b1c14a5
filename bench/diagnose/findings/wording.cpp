#include "diagnose/findings/wording.hpp"

#include <span>

#include "diagnose/findings/wording_parts.hpp"
#include "output/words.hpp"

namespace clwhy {
namespace {

std::vector<std::string> distinct(const std::vector<std::string>& texts) {
  std::vector<std::string> kept;
  for (const std::string& text : texts) {
    if (std::ranges::count(kept, text) == 0) kept.push_back(text);
  }
  return kept;
}

struct ReasonText {
  const Facts& facts;

  std::string operator()(const reason::NotTried& refusal) const { return refusal.text; }
  std::string operator()(const reason::NoGain& /*timing*/) const { return ""; }

  std::string operator()(reason::AlreadyRight way) const {
    switch (way) {
      case reason::AlreadyRight::coalesced:
        return "coalesced";
      case reason::AlreadyRight::contiguous:
        return "contiguous";
      case reason::AlreadyRight::free_of_conflicts:
        return "free of bank conflicts";
      case reason::AlreadyRight::fixed_in_loop:
        return "at an address that is fixed in the loop";
      case reason::AlreadyRight::same_entry:
        return "neighbouring work-items read the same entry";
      case reason::AlreadyRight::in_step:
        return "neighbouring work-items mostly keep in step";
    }
    return "";
  }

  std::string operator()(const reason::FillsDevice& timing) const {
    return fmt::format("half as many take {:.0f}% of the time", 100 * timing.half_time);
  }

  std::string operator()(const reason::TooNoisy& timing) const {
    return fmt::format("the times are too noisy to tell: the gain is between {}× and {}×",
                       figure(timing.speedup.low), figure(timing.speedup.high));
  }

  std::string operator()(const reason::SlowProbe& timing) const {
    return fmt::format("the rewrite that measures it is {}× slower than the kernel, and so says nothing",
                       figure(1 / timing.speedup));
  }

  std::string operator()(const reason::HeavyScaffolding& timing) const {
    return fmt::format("the scaffolding that measures it makes the kernel {}× slower, and can hide a gain",
                       figure(timing.slowdown));
  }

  std::string operator()(reason::Masked /*nothing to tell*/) const {
    return "a larger cost of the same kind can hide theirs";
  }

  std::string operator()(reason::OutOfTime /*nothing to tell*/) const {
    return "the time ran out (--why_budget)";
  }

  std::string operator()(const reason::SmallShare& size) const {
    const auto* launches = std::get_if<fact::SomeLaunches>(&facts);
    return fmt::format("{} only {:.2g}% of the time",
                       launches != nullptr && launches->count > 1 ? "they take" : "it takes",
                       100 * size.share);
  }
};

}  // namespace

std::string fact::listed(const std::vector<std::string>& names) {
  const std::vector<std::string> kept = distinct(names);
  if (kept.size() < 2) return kept.empty() ? "" : kept.front();
  return fmt::format("{} and {}", fmt::join(std::span(kept).first(kept.size() - 1), ", "), kept.back());
}

Words words_of(const Facts& facts) {
  Words words = std::visit(
      [&](const auto& one) {
        if constexpr (requires { fact::words(one); })
          return fact::words(one);
        else
          return fact::estimate_words(facts);
      },
      facts);
  if (words.subject.empty()) words.subject = words.title;
  if (words.attempt.empty()) words.attempt = words.subject;
  if (words.step.empty()) words.step = "a fix of " + words.subject;
  return words;
}

Words words_of(const Finding& finding) {
  Words words =
      finding.evidence == Evidence::estimate ? fact::estimate_words(finding.facts) : words_of(finding.facts);
  if (finding.standing.may_be_the_assumed_group)
    words.title += ". The assumed group may be the cause: give the launch its own";
  if (!finding.likewise.empty())
    words.title += ", and likewise " +
                   fact::listed(finding.likewise, [](const Facts& other) { return words_of(other).subject; });
  if (!finding.unverifiable.empty())
    words.advice += " This could not be verified: " + finding.unverifiable + ".";
  if (!finding.unwritable.empty()) words.advice += " No patch has it, because " + finding.unwritable + ".";
  if (finding.exceeds_tolerance)
    words.advice += " The outputs then change by more than the tolerance, so no patch has it.";
  if (finding.scalar_gain)
    words.advice += fmt::format(" The probe gains {}×, and the bound allows for a fix that also vectorises.",
                                figure(*finding.scalar_gain));
  if (!finding.earlier_steps.empty())
    words.advice +=
        " The gain includes " +
        fact::listed(finding.earlier_steps, [](const Facts& step) { return words_of(step).step; }) + ".";
  for (const OtherGain& fix : finding.partial_fixes)
    words.advice +=
        fmt::format(" A verified fix, {}, gains {}×.", words_of(fix.facts).step, figure(fix.speedup));
  for (const OtherGain& limit : finding.limits)
    words.advice += fmt::format(" No fix of {} alone gains more than {}×.", words_of(limit.facts).subject,
                                figure(limit.speedup));
  return words;
}

Words words_of(const Combination& combination) {
  std::vector<std::string> titles;
  std::vector<std::string> advice;
  std::vector<std::string> losses;
  for (const Finding& finding : combination.findings) {
    const Words words = words_of(finding);
    titles.push_back(words.title);
    advice.push_back(words.advice);
    if (!words.gives_up.empty()) losses.push_back(words.gives_up);
  }
  return {.title = fmt::to_string(fmt::join(distinct(titles), "; ")),
          .advice = fmt::to_string(fmt::join(advice, " ")),
          .gives_up = fmt::to_string(fmt::join(distinct(losses), " "))};
}

std::string host_text(const std::vector<fact::HostChange>& changes) {
  std::string text;
  for (const fact::HostChange& change : changes) text += (text.empty() ? "" : " Also ") + host_text(change);
  return text;
}

std::string subject_of(const Remark& remark) {
  const Words words = words_of(remark.facts);
  const auto* refusal = std::get_if<reason::NotTried>(&remark.reason);
  if (refusal == nullptr) return remark.lacked_time() ? words.attempt : words.subject;
  return refusal->with_its_pattern ? words.subject + ", with all other costs of that kind" : words.attempt;
}

std::string reason_of(const Remark& remark) { return std::visit(ReasonText{remark.facts}, remark.reason); }

std::string gain_text(Evidence evidence, double speedup) {
  const std::string factor = figure(speedup);
  if (evidence == Evidence::fix) return factor + "× faster with a fix (verified)";
  return evidence == Evidence::what_if ? "about " + factor + "× faster if fixed (what-if)"
                                       : "at most " + factor + "× faster (upper bound)";
}

std::string label_of(const Finding& estimate) {
  std::string kind(kind_of(estimate));
  std::ranges::replace(kind, '_', ' ');
  const std::string buffer = buffer_of(estimate.facts);
  return buffer.empty() ? kind : kind + " on " + buffer;
}

std::string two_digits(double value) { return fmt::format("{:g}", std::stod(fmt::format("{:.2g}", value))); }

std::string places_text(const Places& places, std::size_t most) {
  std::string text;
  const std::string* file = nullptr;
  for (const SourceLine& place : places) {
    if (most-- == 0) return text + ",…";
    text += file != nullptr && *file == place.file ? "," : (text.empty() ? "" : " ") + place.file + ":";
    text += std::to_string(place.line);
    file = &place.file;
  }
  return text;
}

}  // namespace clwhy
