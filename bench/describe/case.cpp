#include "describe/case.hpp"

#include <algorithm>

namespace clwhy {

std::vector<Define> as_defines(const Choice& choice, std::vector<Define> defines) {
  for (const auto& [name, value] : choice) defines.emplace_back(name, value);
  return defines;
}

std::string to_string(const Choice& choice) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : choice) parts.push_back(fmt::format("{}={}", name, value));
  return fmt::format("{}", fmt::join(parts, " "));
}

Peer fastest_of(std::vector<Way> ways, bool on_host) {
  Starter first = ways.at(0).start;
  return {std::move(first), on_host, std::move(ways)};
}

std::vector<Buffer> all_buffers(const Problem& problem, const Case& variant) {
  std::vector<Buffer> buffers = problem.buffers;
  std::erase_if(buffers,
                [&](const Buffer& one) { return std::ranges::count(variant.others_outputs, one.name) > 0; });
  buffers.insert(buffers.end(), variant.scratch.begin(), variant.scratch.end());
  return buffers;
}

std::vector<Param> all_params(const Case& variant) {
  std::vector<Param> params = variant.name.params();
  const auto add = [&](const Param& param) {
    if (std::ranges::count(params, param.key, &Param::key) == 0) params.push_back(param);
  };
  std::ranges::for_each(variant.params, add);
  std::ranges::for_each(variant.problem->params, add);
  const std::vector<Buffer>& buffers = variant.problem->buffers;
  if (!buffers.empty() && std::ranges::count(params, AxisKind::scale, &Param::kind) == 0)
    add(kSizeAxis(std::ranges::max(buffers, {}, &Buffer::count).count));
  return params;
}

Reason Comparison::reason_for(Verdict verdict) const {
  if (verdict == Verdict::inconclusive) return {};
  return verdict == Verdict::slower ? if_slower : verdict == Verdict::faster ? if_faster : if_same;
}

}  // namespace clwhy
