#include "diagnose/check/mistakes.hpp"

#include <algorithm>

namespace clwhy {
namespace {

bool is_same_mistake(const SimulatorMessage& one, const SimulatorMessage& other) {
  if (one.kind != other.kind || one.kernel != other.kernel) return false;
  if (one.kind == SimulatorMessage::kUninitialised) return true;  // the value goes on from line to line
  if (one.kind == SimulatorMessage::kRace)
    return std::ranges::find_first_of(one.lines, other.lines) != one.lines.end();
  return one.lines == other.lines && (!one.kind.empty() || one.what == other.what);
}

}  // namespace

std::vector<SimulatorMessage> one_for_each_mistake(const std::vector<SimulatorMessage>& messages) {
  // Whatever these read counts as uninitialised.
  const auto spoils_values = [](const SimulatorMessage& one) {
    const bool reads = one.what.find("read") != std::string::npos;
    return (one.is_out_of_bounds() && reads) || one.kind == SimulatorMessage::kNotAwaited ||
           (one.kind == SimulatorMessage::kRace && one.what.starts_with("Read"));
  };
  const bool are_spoilt = std::ranges::any_of(messages, spoils_values);
  std::vector<SimulatorMessage> mistakes;
  for (const SimulatorMessage& reported : messages) {
    if (are_spoilt && reported.kind == SimulatorMessage::kUninitialised) continue;
    const auto same = std::ranges::find_if(
        mistakes, [&](const SimulatorMessage& one) { return is_same_mistake(one, reported); });
    if (same == mistakes.end()) {
      mistakes.push_back(reported);
      continue;
    }
    for (const SourceLine& line : reported.lines) {
      if (std::ranges::count(same->lines, line) == 0) same->lines.push_back(line);
    }
  }
  return mistakes;
}

}  // namespace clwhy
