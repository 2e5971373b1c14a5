#include "diagnose/why/survey.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

constexpr double kSmallestMinorShare = 0.001;
constexpr std::size_t kMostUnits = 6;

// Launches that agree in this can share a rewrite.
std::string shape_of(std::size_t index, const Subject& subject) {
  const Launch& launch = subject.launches[index];
  std::string shape = fmt::format("{} {} {} {}", launch.kernel, fmt::ptr(subject.kernels[index].get()),
                                  launch.global, launch.local);
  for (const Argument& argument : launch.args) {
    if (const auto* name = std::get_if<std::string>(&argument))
      shape += fmt::format(" {}", std::ranges::find(subject.buffers, *name, &Buffer::name)->bytes());
    if (const auto* local = std::get_if<LocalBytes>(&argument)) shape += fmt::format(" {}", local->bytes);
  }
  for (const auto& [argument, view] : launch.views) shape += fmt::format(" {}+{}", argument, view.offset);
  return shape;
}

std::vector<Unit> units_of(const Subject& subject, const Meter& meter) {
  std::vector<Unit> units;
  std::map<std::string, std::size_t> by_shape;
  for (std::size_t index = 0; index < subject.launches.size(); ++index) {
    const auto [place, is_new] = by_shape.emplace(shape_of(index, subject), units.size());
    if (is_new) units.emplace_back();
    units[place->second].launches.push_back(index);
    units[place->second].share += meter.share_of(index);
  }
  std::ranges::stable_sort(units, std::greater<>(), &Unit::share);
  return units;
}

}  // namespace

std::vector<Remark> survey(Subject& subject, KernelCache& cache, Meter& meter, const FileTexts& changed) {
  std::map<std::string, std::string> unread;
  for (const Launch& launch : subject.launches) {
    subject.kernels.emplace_back();
    try {
      if (!unread.contains(launch.kernel)) subject.kernels.back() = cache.kernel_of(launch, changed);
    } catch (const std::runtime_error& error) {
      unread[launch.kernel] = error.what();
    }
  }
  std::vector<Remark> left_out;
  left_out.reserve(unread.size());
  for (const auto& [kernel, trouble] : unread)
    left_out.push_back({.facts = fact::WholeKernel{kernel}, .reason = reason::NotTried{trouble}});
  std::map<std::string, std::pair<std::size_t, double>> minor;  // launches and their share, by kernel
  for (Unit& unit : units_of(subject, meter)) {
    if (!subject.kernels[unit.typical()]) continue;
    const bool is_full = subject.units.size() == kMostUnits;
    unit.is_minor = !subject.units.empty() && (unit.share < kSmallestShare || is_full);
    if (unit.is_minor) {
      auto& [launches, share] = minor[subject.launches[unit.typical()].kernel];
      launches += unit.launches.size();
      share += unit.share;
      if (is_full || unit.share < kSmallestMinorShare) continue;
    }
    try {
      unit.trace = meter.trace(unit.typical());
    } catch (const Unsupported& reason) {
      unit.untraced = fmt::format("the kernel could not be traced: {}", reason.what());
    }
    subject.units.push_back(std::move(unit));
  }
  for (const auto& [kernel, size] : minor)
    left_out.push_back(
        {.facts = fact::SomeLaunches{kernel, size.first}, .reason = reason::SmallShare{size.second}});
  return left_out;
}

}  // namespace clwhy::why
