#include "trial/outcome.hpp"

#include "capture/phrases.hpp"
#include "output/json_file.hpp"
#include "output/layout.hpp"
#include "output/words.hpp"
#include "run/verify.hpp"
#include "trial/trial.hpp"

namespace clwhy::trial {
namespace {

using capture::counted;

constexpr int kTrialFormat = 1;

std::string launches_text(std::size_t count) { return counted(count, "launch", "launches"); }

std::string launch_text(const capture::MismatchRecord& mismatch, const capture::Replacement& replacement) {
  std::string text =
      fmt::format("launch {}, with global {}", mismatch.launch, fmt::join(mismatch.global, "x"));
  if (!mismatch.local.empty()) text += fmt::format(", local {}", fmt::join(mismatch.local, "x"));
  for (std::size_t index = 0; index < mismatch.arguments.size(); ++index) {
    const capture::Comparand& parameter = replacement.comparands.at(index);
    const std::optional<Element> type = element_named(parameter.scalar_type);
    const auto bytes = std::as_bytes(std::span(mismatch.arguments[index]));
    if (type && bytes.size() == size_of(*type))
      text += fmt::format(", {} = {}", parameter.name, element_text(element_at(bytes, 0, *type)));
  }
  return text;
}

std::string mismatch_text(const KernelOutcome& kernel) {
  if (!kernel.mismatch) return "";
  const capture::MismatchRecord& mismatch = *kernel.mismatch;
  const capture::Comparand& buffer = kernel.replacement->comparands.at(mismatch.argument);
  const std::string launch = launch_text(mismatch, *kernel.replacement);
  if (mismatch.is_overrun)
    return fmt::format("In {}, the replacement writes past the end of {}", launch, buffer.name);
  const Element element = element_named(buffer.type).value();
  const auto value_text = [&](double value) {
    return element_text(converted(value, element).value_or(value));
  };
  const std::string advice = rounding_advice(
      element, {.worst = mismatch.worst, .worst_share = mismatch.worst_share, .typical = mismatch.typical});
  return fmt::format(
      "In {0}, {1} of {2} elements of {3} differ; the first, {3}[{4}], is {5} and the original's is "
      "{6}{7}{8}",
      launch, mismatch.wrong, mismatch.elements, buffer.name, mismatch.first, value_text(mismatch.got),
      value_text(mismatch.expected), advice, advice.empty() ? "" : " in the experiment");
}

std::string checks_text(const KernelOutcome& kernel) {
  if (kernel.mismatches > 0)
    return fmt::format(
        "MISMATCH in {} of the {} checked. {}. The program went on with the original's results.",
        kernel.mismatches, launches_text(kernel.checked), mismatch_text(kernel));
  if (kernel.replaced == 0)
    return kernel.unfit + kernel.other_source == 0 ? "the program did not launch it."
                                                   : "no launch was replaced.";
  if (kernel.checked == 0)
    return "NOT VERIFIED: " +
           (kernel.unchecked_reason.empty() ? "the program ended before a check did"
                                            : kernel.unchecked_reason) +
           ".";
  std::string text =
      fmt::format("verified on {} of {}, up to launch {}, with {} of sizes and scalars.", kernel.checked,
                  launches_text(kernel.replaced), kernel.last_checked, counted(kernel.sets_checked, "set"));
  if (kernel.sets > kernel.sets_checked)
    text +=
        fmt::format(" {} more could not be checked: {}.", kernel.sets - kernel.sets_checked,
                    kernel.unchecked_reason.empty() ? "the program ended first" : kernel.unchecked_reason);
  if (kernel.past_limits > 0)
    text += fmt::format(" {} had sets past the limit of {}, and only some of those were checked.",
                        launches_text(kernel.past_limits), capture::kMostSetsChecked);
  return text;
}

std::string originals_text(const KernelOutcome& kernel) {
  std::string text;
  if (kernel.unfit > 0)
    text += fmt::format(" The original ran in {} that the replacement does not fit. In the first, {}.",
                        launches_text(kernel.unfit), kernel.unfit_reason);
  if (kernel.other_source > 0)
    text += fmt::format(" The original ran in {} whose source or build options are not the captured ones.",
                        launches_text(kernel.other_source));
  return text;
}

// Every factor is one of speed, unless it is followed by "slower".
std::string gain_text(const Ratio& ratio) {
  const Verdict verdict = ratio.verdict();
  if (verdict == Verdict::faster || verdict == Verdict::slower) return difference_text(ratio);
  return fmt::format("at {}× its speed ({})", figure(1 / ratio.value), keyword(verdict));
}

std::string verdict_row(const std::string& name, const PairedSeconds& seconds, const Ratio& ratio) {
  const std::string interval = ratio.verdict() == Verdict::slower
                                   ? interval_text(ratio)
                                   : fmt::format("[{}, {}]", figure(1 / ratio.high), figure(1 / ratio.low));
  return fmt::format("{:40} {:>10} {:>10}  {} {}\n", name, duration_text(median(seconds.without_change)),
                     duration_text(median(seconds.with_change)), gain_text(ratio), interval);
}

Json speedup_json(const PairedSeconds& seconds) {
  const std::optional<Ratio> ratio = seconds.ratio();
  return {{"speedup", ratio ? Json(1 / ratio->value) : Json()},
          {"speedup_low", ratio ? Json(1 / ratio->high) : Json()},
          {"speedup_high", ratio ? Json(1 / ratio->low) : Json()},
          {"verdict", ratio ? Json(keyword(ratio->verdict())) : Json()},
          {"seconds_without", seconds.without_change},
          {"seconds_with", seconds.with_change}};
}

Json kernel_json(const KernelOutcome& kernel) {
  Json entry{{"name", kernel.replacement->kernel},
             {"replacement", kernel.replacement->new_kernel},
             {"verified", kernel.is_verified()}};
  entry.update(speedup_json(kernel.seconds));
  entry.update({{"launches", kernel.replaced + kernel.unfit + kernel.other_source},
                {"replaced", kernel.replaced},
                {"unfit", kernel.unfit},
                {"other_source", kernel.other_source},
                {"checked", kernel.checked},
                {"sets_checked", kernel.sets_checked},
                {"mismatches", kernel.mismatches},
                {"mismatched_launch", kernel.mismatch ? Json(kernel.mismatch->launch) : Json()},
                {"text", checks_text(kernel) + originals_text(kernel)}});
  return entry;
}

}  // namespace

std::optional<Ratio> PairedSeconds::ratio() const {
  if (with_change.size() < kFewestRunPairs || with_change.size() != without_change.size() ||
      std::ranges::min(with_change) <= 0 || std::ranges::min(without_change) <= 0)
    return std::nullopt;
  return paired_ratio(without_change, with_change, kFewestRunPairs);
}

bool Outcome::is_verified() const {
  return failure.empty() && std::ranges::any_of(kernels, &KernelOutcome::is_verified) &&
         std::ranges::all_of(kernels,
                             [](const KernelOutcome& one) { return one.replaced == 0 || one.is_verified(); });
}

std::string verification_text(const Outcome& outcome) {
  std::string text = "\n";
  for (const KernelOutcome& kernel : outcome.kernels)
    text += wrapped(checks_text(kernel) + originals_text(kernel), 4, kernel.replacement->kernel + ": ");
  return text;
}

std::string verdict_text(const Outcome& outcome) {
  const std::optional<Ratio> whole = outcome.seconds.ratio();
  if (!whole) return "";
  std::string text =
      fmt::format("\n{:40} {:>10} {:>10}  {}\n",
                  fmt::format("Medians of {} pairs of runs", outcome.seconds.with_change.size()), "Original",
                  "Changed", "Verdict, with its 95% interval");
  std::string summary;
  for (const KernelOutcome& kernel : outcome.kernels) {
    const std::optional<Ratio> ratio = kernel.seconds.ratio();
    if (!ratio || kernel.replaced == 0) continue;
    text += verdict_row(kernel.replacement->kernel, kernel.seconds, *ratio);
    summary += fmt::format("{} {}; ", kernel.replacement->kernel, gain_text(*ratio));
  }
  text += verdict_row("The program, from start to exit", outcome.seconds, *whole);
  if (outcome.launches_differ)
    text += wrapped(
        "The runs did not all make the same number of launches, so their times may be for different work.",
        0);
  return text + "\n" + wrapped(summary + "the program " + gain_text(*whole), 0);
}

std::string as_json(const Outcome& outcome) {
  Json document{{"try_format", kTrialFormat}, {"version", kVersion}, {"verified", outcome.is_verified()}};
  document.update(speedup_json(outcome.seconds));
  document.update({{"runs", outcome.runs},
                   {"failure", outcome.failure},
                   {"launches_differ", outcome.launches_differ},
                   {"kernels", Json::array()}});
  for (const KernelOutcome& kernel : outcome.kernels) document["kernels"].push_back(kernel_json(kernel));
  return file_text(document);
}

}  // namespace clwhy::trial
