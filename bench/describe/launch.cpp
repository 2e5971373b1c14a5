#include "describe/launch.hpp"

#include <algorithm>

namespace clwhy {
namespace {

Launch with_range(Launch launch, std::vector<std::size_t> Launch::*range, std::vector<std::size_t> sides) {
  launch.*range = std::move(sides);
  return launch;
}

}  // namespace

Launch Launch::with_defines(const std::vector<Define>& more) const {
  Launch changed = *this;
  changed.defines.insert(changed.defines.end(), more.begin(), more.end());
  return changed;
}

Launch Launch::over(std::size_t items) const { return with_range(*this, &Launch::global, {items}); }

Launch Launch::over(Size items) const {
  return with_range(*this, &Launch::global, {items.width, items.height});
}

Launch Launch::in_groups_of(std::size_t items) const { return with_range(*this, &Launch::local, {items}); }

Launch Launch::in_groups_of(Size items) const {
  return with_range(*this, &Launch::local, {items.width, items.height});
}

Launch Launch::starting_at(std::vector<std::size_t> first_ids) const {
  return with_range(*this, &Launch::global_offset, std::move(first_ids));
}

Launch Launch::with_buffer_offset(std::size_t argument, std::size_t elements) const {
  Launch changed = *this;
  changed.views[argument].offset = elements;
  return changed;
}

std::vector<Launch> repeated(const std::vector<Launch>& launches, std::size_t times) {
  std::vector<Launch> all;
  for (std::size_t time = 0; time < times; ++time) all.insert(all.end(), launches.begin(), launches.end());
  return all;
}

std::vector<std::size_t> Launch::rounded_global() const {
  std::vector<std::size_t> sides = global;
  for (std::size_t side = 0; side < local.size(); ++side)
    sides.at(side) = round_up(sides.at(side), local[side]);
  return sides;
}

bool Launch::has_option(const std::string& start) const {
  return (added_options + " " + (user ? user->options : "")).find(start) != std::string::npos;
}

bool Launch::takes(const std::string& buffer) const {
  return std::ranges::any_of(args, [&](const Argument& argument) {
    const auto* name = std::get_if<std::string>(&argument);
    return name != nullptr && *name == buffer;
  });
}

}  // namespace clwhy
