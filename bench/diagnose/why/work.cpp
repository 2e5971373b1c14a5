#include "diagnose/why/work.hpp"

#include <algorithm>

#include "diagnose/why/probes/counting.hpp"
#include "diagnose/why/search/launch_tests.hpp"

namespace clwhy::why {
namespace {

// Of the case's time. With less, the counts would say little about the whole.
constexpr double kEnoughTraced = 0.8;

struct LaunchWork {
  double loads = 0;
  double loaded_bytes = 0;  // from global memory and images
  double touched_bytes = 0;
  bool sees_all_accesses = true;
};

// An image counts with the pixels that are read or written, up to all of them.
void add_images(const Focus& focus, double items, LaunchWork& work) {
  std::map<const Buffer*, double> moved;
  for (const auto& [call, per_item] : focus.unit.trace->pixels) {
    const std::vector<std::size_t> positions = images_of(*call, focus.kernel());
    work.loads += reads_image(*call) ? items * per_item : 0;
    for (const std::size_t position : positions) {
      const auto* name = std::get_if<std::string>(&focus.launch().args.at(position));
      if (name == nullptr) continue;
      const Buffer& image = *std::ranges::find(focus.subject.buffers, *name, &Buffer::name);
      const std::size_t pixel = image.element_bytes() * (image.image ? image.image->order().channels : 1);
      const double bytes =
          items * per_item * static_cast<double>(pixel) / static_cast<double>(positions.size());
      moved[&image] += bytes;
      work.loaded_bytes += reads_image(*call) ? bytes : 0;
    }
  }
  for (const auto& [image, bytes] : moved)
    work.touched_bytes += std::min(bytes, static_cast<double>(image->bytes()));
}

LaunchWork work_of_one_launch(const Focus& focus, double items) {
  LaunchWork work{.touched_bytes = touched_bytes(focus.unit)};
  for (const Access& access : focus.kernel().accesses()) {
    const bool is_global = access.target().space() == AddressSpace::global;
    const double loads = access.loads ? items * focus.trace_of(access).per_item : 0;
    work.sees_all_accesses &=
        !is_global || (access.can_move() && focus.unit.trace->touched_bytes.contains(access.target()));
    work.loads += loads;
    work.loaded_bytes += is_global ? loads * static_cast<double>(access.bytes) : 0;
  }
  add_images(focus, items, work);
  return work;
}

}  // namespace

Work work_of(const Subject& subject, double stated_flops, double seconds, const Ceilings& ceilings) {
  LaunchWork all;
  double flops = 0;
  double traced = 0;
  for (const Unit& unit : subject.units) {
    if (!unit.trace || !unit.trace->flops) continue;
    const Focus focus{subject, unit};
    const auto launches = static_cast<double>(unit.launches.size());
    const auto items = static_cast<double>(product(focus.launch().launched_global()));
    const LaunchWork own = work_of_one_launch(focus, items);
    all = {all.loads + launches * own.loads, all.loaded_bytes + launches * own.loaded_bytes,
           all.touched_bytes + launches * own.touched_bytes, all.sees_all_accesses && own.sees_all_accesses};
    flops += launches * items * *unit.trace->flops;
    traced += unit.share;
  }
  Work work{.are_flops_stated = stated_flops > 0};
  if (work.are_flops_stated || traced >= kEnoughTraced)
    work.flops = work.are_flops_stated ? stated_flops : flops;
  if (work.flops && ceilings.flops > 0) work.fma_share = *work.flops / ceilings.flops / seconds;
  if (traced < kEnoughTraced || !all.sees_all_accesses) return work;
  work.loads = all.loads;
  work.bytes = all.touched_bytes;
  work.reuse = all.touched_bytes > 0 ? all.loaded_bytes / all.touched_bytes : 0;
  if (ceilings.copy > 0)
    work.memory_share =
        all.touched_bytes / std::max({ceilings.copy, ceilings.read, ceilings.write}) / seconds;
  return work;
}

}  // namespace clwhy::why
