#include "harness/workspace.hpp"

#include <algorithm>

#include "harness/error.hpp"

namespace clwhy {

Workspace::Workspace(const Device& device, ProblemPtr problem)
    : device_(device), problem_(std::move(problem)) {}

const Buffer& Workspace::buffer(const std::string& name) const {
  const auto found = std::ranges::find(problem_->buffers, name, &Buffer::name);
  if (found == problem_->buffers.end()) throw Failure("the problem has no buffer named " + name);
  return *found;
}

std::span<std::byte> Workspace::expected(const Buffer& buffer) {
  if (!host_.contains(buffer.name)) {
    if (buffer.role == Role::input) {
      buffer.fill(host_.try_emplace(buffer.name, buffer.bytes()).first->second.data());
    } else {
      run_reference();
    }
  }
  return host_.at(buffer.name).data();
}

void Workspace::run_reference() {
  Arrays arrays;
  for (const Buffer& buffer : problem_->buffers) {
    if (buffer.role != Role::input) host_.try_emplace(buffer.name, buffer.bytes());
    arrays.bytes[buffer.name] = expected(buffer);
  }
  problem_->reference(arrays);
}

DeviceStorage& Workspace::on_device(const std::string& name) {
  const Buffer& described = buffer(name);
  const auto [place, is_new] = device_buffers_.try_emplace(name, device_, described.bytes());
  if (is_new && described.role == Role::input) place->second.write(0, expected(described));
  return place->second;
}

}  // namespace clwhy
