#include "diagnose/why/probes/planes.hpp"

#include <algorithm>

#include "diagnose/why/analysis/operations.hpp"
#include "diagnose/why/analysis/traffic.hpp"

namespace clwhy::why {
namespace {

// Elements between two planes, which would otherwise meet in the same sets of the cache.
constexpr std::size_t kGap = 16;

bool can_be_replaced(const Access& access, const Planner& planner) {
  const Kernel& kernel = planner.kernel();
  const auto is_costly = [&](const Node& node) {
    return is_division(node, Type::Form::integer) || kernel.access_at(node) != nullptr;
  };
  const auto is_cheap = [&](const Node& part) {
    return is_pure(part, kernel) && !kernel.depends_on(part, is_costly);
  };
  const bool is_plain = access.form == Access::Form::plain || access.form == Access::Form::lane;
  return is_plain && word_of(access) == 0 && access.alignment == access.bytes &&
         is_regular(access, planner) && planner.trace_of(access).per_item <= 1 &&
         access.node->enclosing(Kind::function) == &kernel.function() && access.target().is_pointee &&
         !kernel.changes(*access.target().declaration, kernel.function()) &&
         std::ranges::all_of(access.node->children, is_cheap);
}

std::string linear_id(const Launch& launch) {
  const Sides sides = launch.launched_global();
  std::string id = "0";
  for (std::size_t side = sides.size(); side-- > 0;)
    id = fmt::format("(get_global_id({}) - {}ul + {}ul * {})", side,
                     side < launch.global_offset.size() ? launch.global_offset[side] : 0, sides[side], id);
  return id;
}

}  // namespace

std::optional<Change> in_planes(const Accesses& accesses, const Planner& planner) {
  const Access& first = *accesses.front();
  const auto fits = [&](const Access* access) {
    return can_be_replaced(*access, planner) && access->bytes == first.bytes &&
           access->target() == first.target() && stride_of(*access, planner) == stride_of(first, planner);
  };
  if (!std::ranges::all_of(accesses, fits)) return std::nullopt;
  const std::size_t stride = *stride_of(first, planner);
  const auto offset_of = [&](const Access& access) {
    return planner.trace_of(access).requests.front().front();
  };
  std::map<std::size_t, std::set<std::size_t>> fields;  // the offsets, by where they lie in a record
  for (const Access* access : accesses) fields[offset_of(*access) % stride].insert(offset_of(*access));
  std::size_t neighbours = 0;
  for (const auto& field : fields) neighbours = std::max(neighbours, field.second.size() - 1);

  const std::size_t items = product(planner.launch().launched_global());
  const std::size_t elements = planner.bytes_of(first.target()) / first.bytes;
  const std::size_t pitch = std::min(items + neighbours + kGap, elements / fields.size());
  // A larger footprint would mean that work-items share elements, and the planes would lose that reuse.
  const auto footprint = static_cast<double>(fields.size() * items * first.bytes);
  if (pitch < items + neighbours || footprint > 1.1 * planner.unit.trace->touched_bytes.at(first.target()))
    return std::nullopt;
  Change change;
  for (const Access* access : accesses) {
    const auto field = fields.find(offset_of(*access) % stride);
    const std::size_t start = std::distance(fields.begin(), field) * pitch +
                              std::distance(field->second.begin(), field->second.find(offset_of(*access)));
    change.edits.replace(access->node->span,
                         fmt::format("((__global {}*){})[{}ul + {}]", access->type.name,
                                     access->target().name(), start, linear_id(planner.launch())));
  }
  return change;
}

}  // namespace clwhy::why
