#include "diagnose/why/probes/rewrite.hpp"

#include <algorithm>

#include "diagnose/why/probes/scaffold.hpp"

namespace clwhy::why {
namespace {

bool merge(Change& change, const Change& more) {
  if (change.reshapes() && more.reshapes()) return false;
  for (const auto& redirect : more.redirects) {
    if (!change.redirects.insert(redirect).second) return false;
  }
  if (more.reshapes()) std::tie(change.global, change.local) = std::tie(more.global, more.local);
  change.edits.add(more.edits);
  change.clamped.insert(more.clamped.begin(), more.clamped.end());
  change.fields.insert(more.fields.begin(), more.fields.end());
  change.needs_state |= more.needs_state;
  change.takes_log |= more.takes_log;
  for (const auto code : {&Change::functions, &Change::prologue, &Change::epilogue})
    change.*code += more.*code;
  return true;
}

Launch changed(const Change& change, std::size_t index, const Subject& subject, Build build) {
  Launch launch = subject.launches[index];
  if (!change.global.empty()) launch.global = change.global;
  if (!change.local.empty()) launch.local = change.local;
  // The user has seen the source's own warnings, and their options may turn new ones into errors.
  if (change.has_state() || !change.edits.empty()) launch.added_options += " -w";
  if (!change.has_state()) {
    if (!change.edits.empty())
      launch.rewritten = change.edits.applied_to(subject.kernels[index]->program().text.chars);
    return launch;
  }
  launch.rewritten =
      scaffolded(change, subject, index, build.fixes_group ? launch.local : std::vector<std::size_t>{});
  const std::uint32_t keep = build.is_control ? ~0U : 0;
  if (launch.user) {
    launch.args.emplace_back(Number{static_cast<double>(keep)});
  } else {
    launch.args.emplace_back(keep);
  }
  if (change.takes_log) launch.args.emplace_back(kLogBuffer);
  return launch;
}

}  // namespace

Rewrite for_launches(const std::vector<std::size_t>& launches, const Change& change) {
  Rewrite rewrite;
  for (const std::size_t launch : launches) rewrite.changes[launch] = change;
  return rewrite;
}

std::optional<Rewrite> merged(Rewrite first, const Rewrite& second) {
  first.launches_kept = std::min(first.launches_kept, second.launches_kept);
  for (const auto& [launch, change] : second.changes) {
    if (!merge(first.changes[launch], change)) return std::nullopt;
  }
  return first;
}

std::vector<Launch> launches_of(const Rewrite& rewrite, const Subject& subject, Build build) {
  std::vector<Launch> launches = subject.launches;
  launches.resize(std::min(launches.size(), rewrite.launches_kept));
  for (const auto& [index, change] : rewrite.changes) {
    if (index < launches.size()) launches[index] = changed(change, index, subject, build);
  }
  return launches;
}

}  // namespace clwhy::why
