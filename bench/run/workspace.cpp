#include "run/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"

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
    if (const auto& make = buffer.role == Role::input ? buffer.fill : buffer.expect) {
      make(host_.try_emplace(buffer.name, buffer.bytes()).first->second.data());
    } else if (!buffer.stands_for.empty()) {
      convert_answer(buffer);
    } else {
      run_reference();
    }
  }
  return host_.at(buffer.name).data();
}

void Workspace::convert_answer(const Buffer& output) {
  const Buffer& other = buffer(output.stands_for);
  const std::span<std::byte> answer = host_.try_emplace(output.name, output.bytes()).first->second.data();
  if (const std::optional<double> misfit =
          convert_all(expected(other), other.element, answer, output.element)) {
    host_.erase(output.name);
    throw WrongResult(fmt::format("wrong result: {} has type {}, which cannot hold the {} in {}", output.name,
                                  name_of(output.element), *misfit, other.name));
  }
}

bool Workspace::lacks_answer(const Buffer& buffer) const {
  if (!buffer.expect && !buffer.stands_for.empty()) return lacks_answer(this->buffer(buffer.stands_for));
  return buffer.role == Role::output && (problem_->control || problem_->unverified) && !buffer.expect &&
         !host_.contains(buffer.name);
}

std::span<std::byte> Workspace::keep_answer(const Buffer& buffer, Padding padding) {
  answer_paddings_[buffer.name] = std::move(padding);
  const std::span<std::byte> answer = host_.try_emplace(buffer.name, buffer.bytes()).first->second.data();
  on_device(buffer.name).read(0, answer);
  return answer;
}

Padding Workspace::answer_padding(const Buffer& buffer) const {
  return answer_paddings_.contains(buffer.name) ? answer_paddings_.at(buffer.name) : Padding{};
}

void Workspace::restore(const Buffer& buffer) {
  first_values_.try_emplace(buffer.name, device_, buffer).first->second.restore(on_device(buffer.name));
}

std::span<std::byte> Workspace::staging(std::size_t bytes) {
  if (!staging_ || staging_->bytes() < bytes) {
    if (device_.traits.prefers_pinned) {
      staging_.emplace(device_, bytes);
    } else {
      staging_.emplace(bytes);
    }
  }
  return staging_->data().first(bytes);
}

void Workspace::run_reference() {
  Arrays arrays;
  for (const Buffer& buffer : problem_->buffers) {
    if (buffer.role != Role::input) host_.try_emplace(buffer.name, buffer.bytes());
    arrays.bytes[buffer.name] = expected(buffer);
    if (buffer.is_in_place()) buffer.fill(expected(buffer));
  }
  problem_->reference(arrays);
}

DeviceStorage& Workspace::on_device(const std::string& name) {
  const Buffer& described = buffer(name);
  const auto [place, is_new] = device_buffers_.try_emplace(name, device_, described);
  if (is_new && described.role == Role::input) place->second.write(0, expected(described));
  return place->second;
}

}  // namespace clwhy
