#include "diagnose/why/lab/part_of_range.hpp"

#include "diagnose/why/subject.hpp"

namespace clwhy::why {
namespace {

// So that the last groups, which leave compute units idle, count little.
constexpr std::size_t kGroupsOnACore = 8;
constexpr std::size_t kWavesOnAGpu = 4;

void tell_whole_size(std::size_t side, std::size_t items, std::size_t groups, const KernelFiles& files,
                     Launch& launch) {
  const std::string source = files.with_headers(launch);
  std::string macros;
  for (const auto& [query, size] : {std::pair{"get_global_size", items}, {"get_num_groups", groups}}) {
    if (source.find(query) != std::string::npos)
      macros +=
          fmt::format("#define {0}(side) ((side) == {1} ? (size_t){2} : {0}(side))\n", query, side, size);
  }
  if (macros.empty()) return;
  launch.rewritten = macros + files.source_of(launch);
  launch.added_options += " -w";
}

}  // namespace

PartOfRange part_of_range(Launch launch, std::size_t parts, const DeviceInfo& device,
                          const KernelFiles& files) {
  const Sides global = launch.launched_global();
  const Sides group = group_of(launch, device);
  const auto groups = [&](std::size_t side) { return ceil_div(global[side], group[side]); };
  // The last dimension that is long enough, since the earlier ones usually run along memory.
  std::size_t side = 0;
  for (std::size_t other = 1; other < global.size(); ++other) {
    if (groups(other) >= std::min(parts, groups(side))) side = other;
  }
  const std::size_t fewest_items =
      device.compute_units * (device.is_cpu ? kGroupsOnACore * product(group) : kWavesOnAGpu * kItemsOnAUnit);
  const std::size_t kept = std::max(ceil_div(groups(side), parts),
                                    ceil_div(fewest_items, product(global) / global[side] * group[side]));
  if (kept >= groups(side)) return {std::move(launch)};
  tell_whole_size(side, global[side], groups(side), files, launch);
  launch.global[side] = kept * group[side];
  return {std::move(launch), static_cast<double>(kept * group[side]) / static_cast<double>(global[side])};
}

}  // namespace clwhy::why
