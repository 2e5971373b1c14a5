#include "output/words.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

namespace clwhy {
namespace {

template <class Enum>
std::string nth(Enum value, std::initializer_list<const char*> words) {
  return std::data(words)[static_cast<std::size_t>(value)];
}

void add_bound_caveats(const Case& variant, const Row& row, std::vector<std::string>& caveats) {
  const Placement& place = row.placement;
  const bool is_users = variant.problem->is_users;
  if (is_users && place.beats_arithmetic)
    caveats.emplace_back("`flops` probably counts more than the kernel does");
  if (is_users && place.beats_bandwidth)
    caveats.emplace_back(
        "`bytes` probably counts more than the kernel moves (by default, all of its buffers)");
  if (place.bound == Bound::unknown && !row.ratio)
    caveats.emplace_back(place.lacks_ceiling ? "a ceiling that it needs is missing"
                                             : "give `flops` for an arithmetic limit");
  if (const std::optional<SecondLook>& look = row.measured.look;
      look && (place.bound == Bound::impossible || place.residency == Residency::not_cached ||
               look->excess.is_arithmetic)) {
    caveats.push_back(fmt::format("the ceiling, measured again beside it: {} {}", figure(look->rate / 1e9),
                                  look->excess.is_arithmetic ? "GFLOPS" : "GB/s"));
  }
}

void add_way(const Case& variant, std::size_t way, std::vector<std::string>& caveats) {
  const std::vector<Way>& ways = variant.peer.ways;
  if (!ways.empty())
    caveats.push_back((ways.size() > 1 ? "the library's fastest way: " : "by ") + ways.at(way).name);
}

}  // namespace

std::string keyword(Verdict verdict) {
  return nth(verdict, {"slower", "faster", "no practical difference", "inconclusive"});
}

std::string keyword(Bound bound) {
  return nth(bound,
             {"launch-bound", "memory-bound", "arithmetic-bound", "below memory limit",
              "below arithmetic limit", "bound unknown", "impossible", "off the roofline", "on the host"});
}

std::string keyword(Residency residency) {
  return nth(residency, {"", "in cache", "partly cached", "not cached", "cold cache"});
}

std::string keyword(Clock clock) { return nth(clock, {"events", "host"}); }

std::string keyword(CaseRole role) { return nth(role, {"effect", "workload", "baseline", "user"}); }

std::string keyword(AxisKind kind) { return nth(kind, {"plain", "scale", "group"}); }

std::string figure(double value) {
  constexpr double kRoundsUp = 0.9995;  // to 1.00, which has a digit more before the point
  const int decimals = value > 0 ? 2 - static_cast<int>(std::floor(std::log10(value / kRoundsUp))) : 0;
  return fmt::format("{:.{}f}", value, std::clamp(decimals, 0, 6));
}

std::string duration_text(double seconds) {
  for (const auto& [unit, size] : {std::pair{"s", 1.0}, {"ms", 1e-3}, {"us", 1e-6}}) {
    if (seconds >= size) return figure(seconds / size) + " " + unit;
  }
  return figure(seconds / 1e-9) + " ns";
}

std::string bound_text(const Placement& placement) {
  if (placement.bound == Bound::impossible) return keyword(placement.bound) + ": above the ceiling";
  const std::string residency = keyword(placement.residency);
  return keyword(placement.bound) + (residency.empty() ? "" : ", " + residency);
}

std::string difference_text(const Ratio& ratio) {
  const Verdict verdict = ratio.verdict();
  if (verdict == Verdict::faster) return figure(1 / ratio.value) + "× faster";
  if (verdict == Verdict::slower) return figure(ratio.value) + "× slower";
  return fmt::format("{}, {}×", keyword(verdict), figure(ratio.value));
}

std::string interval_text(const Ratio& ratio) {
  const bool inverts = ratio.verdict() == Verdict::faster;
  return fmt::format("[{}, {}]", figure(inverts ? 1 / ratio.high : ratio.low),
                     figure(inverts ? 1 / ratio.low : ratio.high));
}

std::string drift_text(const Drift& drift) {
  const std::string start =
      "it was captured on another device, so the first variant's output here counts as right. ";
  if (drift.differing == 0)
    return start + (drift.largest == 0 ? "That equals the captured output"
                                       : "That is within the tolerance of the captured output");
  return start + fmt::format("{} of its {} elements differ from the captured ones, {}", drift.differing,
                             drift.compared,
                             std::isfinite(drift.largest) ? fmt::format("by up to {:.2g}", drift.largest)
                                                          : "some by an infinity or a NaN");
}

std::vector<std::string> caveats_of(const Entry& entry, const Row& row) {
  const Measurement& measured = row.measured;
  const Case& variant = entry.subject();
  std::vector<std::string> caveats;
  if (const Comparison* comparison = entry.comparison())
    add_way(comparison->control, measured.control_way, caveats);
  add_way(variant, measured.selection.way, caveats);
  if (!measured.selection.wrong_ways.empty())
    caveats.push_back(
        fmt::format("passed over for a wrong result: {}", fmt::join(measured.selection.wrong_ways, ", ")));
  add_bound_caveats(variant, row, caveats);
  if (variant.problem->is_users && !variant.problem->unverified &&
      measured.verification.launches < kRunsToCheck)
    caveats.push_back(
        fmt::format("only {} runs were checked, so a rare race can hide", measured.verification.launches));
  if (measured.verification.drift) caveats.push_back(drift_text(*measured.verification.drift));
  if (measured.distrusts_events) caveats.emplace_back("event times disagree with the host clock");
  return caveats;
}

std::vector<std::string> notes_of(const Entry& entry, const Row& row) {
  const Case& variant = entry.subject();
  const Measurement& measured = row.measured;
  std::vector<std::string> notes{variant.problem->note, variant.note};
  std::erase(notes, "");
  if (row.counters.contains("latency_ns"))
    notes.push_back(figure(row.counters.at("latency_ns")) + " ns per step");
  if (variant.own_tolerance)
    notes.push_back(fmt::format("largest error {:.2g}", measured.verification.max_error));
  if (const std::optional<Choice>& choice = measured.selection.choice) {
    notes.push_back(fmt::format(
        "{} ({})", to_string(*choice),
        nth(measured.selection.origin,
            {"defaults", "tuned in this run", "from the tuning file", "from a short search at first use"})));
  }
  if (measured.clock == Clock::host) notes.emplace_back("host clock");
  std::ranges::move(caveats_of(entry, row), std::back_inserter(notes));
  return notes;
}

std::string label_of(const Entry& entry, const Row& row) {
  std::vector<std::string> parts;
  const Comparison* comparison = entry.comparison();
  if (comparison != nullptr) {
    parts = {keyword(row.ratio->verdict()), comparison->change};
    if (!row.cause.empty()) parts.push_back("inferred cause: " + row.cause);
    parts.insert(parts.end(), {"control: " + comparison->control.name.text(),
                               "treatment: " + comparison->treatment.name.text()});
  }
  const Bound bound = row.placement.bound;
  if (comparison == nullptr || bound == Bound::launch || bound == Bound::impossible)
    parts.push_back(bound_text(row.placement));
  std::ranges::move(notes_of(entry, row), std::back_inserter(parts));
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string wrong_text(const Row& row) {
  return "WRONG RESULT, timed all the same at " + duration_text(row.seconds);
}

std::string without_folders(const std::string& message) {
  constexpr std::size_t kLongestMessage = 4000;  // stderr has all of it
  static const std::regex folders(R"((^|[\s'"(<=]|-I)/[^/\s*][^:'"\n]*/)");
  return std::regex_replace(message.substr(0, kLongestMessage), folders, "$1");
}

}  // namespace clwhy
