#include "diagnose/why/survey.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

// No fix of a smaller share of the time could be told from noise.
constexpr double kSmallestShare = 0.04;
constexpr std::size_t kMostUnits = 6;

// Accesses are measured from the argument with the lowest offset, so that none lies before it.
std::vector<std::size_t> same_buffers(const Launch& launch) {
  std::vector<std::size_t> first(launch.args.size());
  for (std::size_t index = 0; index < first.size(); ++index) {
    first[index] = index;
    if (!std::holds_alternative<std::string>(launch.args[index])) continue;
    const auto place = [&](std::size_t one) { return std::pair(launch.view_of(one).offset, one); };
    for (std::size_t other = 0; other < first.size(); ++other) {
      if (launch.args[other] == launch.args[index] && place(other) < place(first[index]))
        first[index] = other;
    }
  }
  return first;
}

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

MacroProbe KernelCache::probe_for(const Launch& launch) {
  return [this, launch](const std::set<std::string>& names) { return lab_.macros(names, launch); };
}

Sources KernelCache::sources_of(const Launch& launch) {
  return read_sources(launch, files_, parser_, probe_for(launch));
}

std::shared_ptr<const Kernel> KernelCache::kernel_of(const Launch& launch) {
  std::string key = launch.file + " " + launch.kernel;
  for (const Define& define : launch.defines) key += " " + define.name + "=" + define.text;
  if (launch.user) key += " " + launch.user->folder + " " + launch.user->options;
  std::shared_ptr<const Program>& program = programs_[key];
  if (!program) program = read_program(launch, files_, parser_, probe_for(launch));
  std::shared_ptr<const Kernel>& kernel = kernels_[{program.get(), same_buffers(launch)}];
  if (!kernel) kernel = std::make_shared<const Kernel>(program, same_buffers(launch));
  return kernel;
}

std::vector<Remark> survey(Subject& subject, KernelCache& cache, Meter& meter) {
  std::map<std::string, std::string> unread;
  for (const Launch& launch : subject.launches) {
    subject.kernels.emplace_back();
    try {
      if (!unread.contains(launch.kernel)) subject.kernels.back() = cache.kernel_of(launch);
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
    if (!subject.units.empty() && (unit.share < kSmallestShare || subject.units.size() == kMostUnits)) {
      auto& [launches, share] = minor[subject.launches[unit.typical()].kernel];
      launches += unit.launches.size();
      share += unit.share;
      continue;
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
