#include "diagnose/why/subject.hpp"

#include <algorithm>
#include <numeric>

namespace clwhy::why {

std::size_t Subject::argument_of(const Location& memory, std::size_t launch) const {
  return memory.declaration - kernels.at(launch)->function().children.data();
}

const Buffer* Subject::buffer_of(const Location& memory, std::size_t launch) const {
  if (!memory.is_pointee) return nullptr;
  const auto* name = std::get_if<std::string>(&launches.at(launch).args.at(argument_of(memory, launch)));
  return name == nullptr ? nullptr : &*std::ranges::find(buffers, *name, &Buffer::name);
}

std::size_t Subject::bytes_of(const Location& memory, std::size_t launch) const {
  if (!memory.is_pointee) return memory.declaration->type.bytes;
  const std::size_t argument = argument_of(memory, launch);
  if (const Buffer* buffer = buffer_of(memory, launch))
    return (buffer->count - launches.at(launch).view_of(argument).offset) * buffer->element_bytes();
  const auto* local = std::get_if<LocalBytes>(&launches.at(launch).args.at(argument));
  return local != nullptr ? local->bytes : 0;  // or a null pointer
}

Places Focus::places_of(const std::vector<const Node*>& nodes) const {
  Places places;
  for (const Node* node : nodes) places.insert(program().line_of(*node));
  return places;
}

std::vector<std::size_t> Focus::siblings() const {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < subject.kernels.size(); ++index) {
    if (subject.kernels[index] && &subject.kernels[index]->program() == &program()) found.push_back(index);
  }
  return found;
}

bool Focus::is_first_of_its_kernel() const {
  const auto shares_it = [&](const Unit& other) {
    return &subject.kernels[other.typical()]->program() == &program();
  };
  return &*std::ranges::find_if(subject.units, shares_it) == &unit;
}

std::size_t product(const std::vector<std::size_t>& sides) {
  return std::reduce(sides.begin(), sides.end(), std::size_t{1}, std::multiplies<>());
}

std::vector<std::size_t> group_of(const Launch& launch, const DeviceInfo& device) {
  if (!launch.local.empty()) return launch.local;
  std::vector<std::size_t> group;
  std::size_t room = std::min<std::size_t>(256, device.largest_group);
  for (const std::size_t items : launch.global) {
    std::size_t side = group.size() < 2 ? room : 1;
    while (items % side != 0) --side;
    room /= side;
    group.push_back(side);
  }
  return group;
}

}  // namespace clwhy::why
