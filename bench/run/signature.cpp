#include "run/signature.hpp"

#include <algorithm>

#include "run/nvidia.hpp"
#include "run/parameters.hpp"
#include "run/types.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

// What is wrong with one argument, to follow the parameter's name in a message.
struct UnfitArgument : Failure {
  using Failure::Failure;
};

void require_pointer_fits(const KernelParameter& parameter, const Argument& argument, View view,
                          const Buffer* buffer) {
  if (parameter.is_local) {
    if (std::holds_alternative<LocalBytes>(argument)) return;
    throw UnfitArgument("takes a size, as { local_bytes = 1024 }");
  }
  if (std::holds_alternative<NullPointer>(argument)) return;
  if (buffer == nullptr) throw UnfitArgument("takes the name of a buffer");
  if (buffer->image) throw UnfitArgument(fmt::format("takes a buffer, and {} is an image", buffer->name));
  const std::optional<Lanes> lanes = built_in_lanes(parameter.pointee());
  if (!lanes || lanes->type.index() == buffer->element.index() || view.is_cast) return;
  throw UnfitArgument(
      fmt::format("does not match the buffer {0}, whose type is {1}. To reinterpret it, pass {{ buffer = "
                  "\"{0}\", cast = true }}",
                  buffer->name, name_of(buffer->element)));
}

void require_image_fits(const KernelParameter& parameter, const Buffer* buffer, const std::string& source) {
  const std::size_t dimensions = parameter.image_dimensions();
  if (dimensions == 0)
    throw UnfitArgument("has a type that an experiment cannot pass: only plain 1-D, 2-D and 3-D images");
  if (buffer == nullptr) throw UnfitArgument("takes the name of an image");
  if (!buffer->image || buffer->image->sides.size() != dimensions) {
    const std::array sides{R"("W")", R"("H")", R"("D")"};
    throw UnfitArgument(fmt::format("takes a {}-D image. Give {} its sides, as image = [{}], and no count",
                                    dimensions, buffer->name,
                                    fmt::join(std::span(sides).first(dimensions), ", ")));
  }
  if (!parameter.is_read_only && buffer->role == Role::input)
    throw UnfitArgument(fmt::format("is written, so {} needs output = true or scratch = true", buffer->name));
  // With any other call the values are undefined, and two variants could agree on them.
  const bool gives_floats = buffer->image->normalized || !is_integer(buffer->element);
  const std::string right = gives_floats ? "f" : converted(-1, buffer->element) ? "i" : "ui";
  const std::set<std::string> calls = image_calls(parameter.name, source);
  if (calls.empty() || calls.contains(right) || (gives_floats && calls.contains("h"))) return;
  throw UnfitArgument(
      fmt::format("is used with read_image{0} or write_image{0}, and the format of {1} needs read_image{2} "
                  "or write_image{2}. Floats "
                  "come from float and half images, and from integer ones with normalized = true",
                  *calls.begin(), buffer->name, right));
}

// A lone number fills every lane.
RawValue packed(std::vector<double> numbers, const Lanes& lanes) {
  if (numbers.size() == 1) numbers.resize(lanes.count, numbers.front());
  if (numbers.size() != lanes.count)
    throw UnfitArgument(fmt::format("takes {} number{}, and is given {}", lanes.count,
                                    lanes.count == 1 ? "" : "s", numbers.size()));
  numbers.resize(lanes.stored_count());
  RawValue all;
  for (const double number : numbers) {
    const std::optional<Element> lane = converted(number, lanes.type);
    if (!lane) throw UnfitArgument(fmt::format("cannot hold {}", number));
    std::ranges::copy(std::visit([](auto value) { return by_value(value); }, *lane).bytes,
                      std::back_inserter(all.bytes));
  }
  return all;
}

RawValue value_for(const KernelParameter& parameter, const Argument& argument, const Launch& launch,
                   Programs& programs) {
  if (const auto* raw = std::get_if<RawValue>(&argument)) {
    const std::optional<std::size_t> bytes = size_of_type(parameter.type, launch, programs);
    if (!bytes || bytes == raw->bytes.size()) return *raw;
    throw UnfitArgument(fmt::format("takes {} bytes, and is given {}", *bytes, raw->bytes.size()));
  }
  const auto* number = std::get_if<Number>(&argument);
  const auto* list = std::get_if<Numbers>(&argument);
  if (number == nullptr && list == nullptr)
    throw UnfitArgument("takes a number, not a buffer or local memory");
  if (const std::optional<Lanes> lanes = lanes_of(parameter.type, launch, programs))
    return packed(list != nullptr ? list->values : std::vector{number->value}, *lanes);
  if (list == nullptr) throw UnfitArgument("takes a list of its members, such as [1, 2.5]");
  try {
    return initialised_struct(parameter.type, *list, launch, programs);
  } catch (const Failure& failure) {
    throw UnfitArgument(fmt::format(
        "does not take this list: {}. Give every member, and each vector as a list", failure.what()));
  }
}

void match_argument(std::size_t index, const KernelParameter& parameter, const Launch& launch,
                    const std::vector<Buffer>& buffers, Programs& programs, Match& match) {
  const Argument& argument = launch.args[index];
  const auto* name = std::get_if<std::string>(&argument);
  const Buffer* buffer = name != nullptr ? &*std::ranges::find(buffers, *name, &Buffer::name) : nullptr;
  if (parameter.is_pointer()) {
    require_pointer_fits(parameter, argument, launch.view_of(index), buffer);
    if (buffer != nullptr && buffer->role == Role::output)
      match.written_types.emplace(*name, parameter.pointee());
  } else if (parameter.is_image()) {
    require_image_fits(parameter, buffer, programs.files().with_headers(launch));
  } else if (parameter.is_sampler()) {
    if (!std::holds_alternative<ImageSampler>(argument))
      throw UnfitArgument("takes a sampler, as { sampler = \"nearest\" }");
  } else {
    match.values.emplace(index, value_for(parameter, argument, launch, programs));
  }
}

}  // namespace

Match match_signature(const Launch& launch, const std::vector<Buffer>& buffers, Programs& programs) {
  std::vector<KernelParameter> parameters = parameters_of(programs.kernel(launch).kernel);
  Match match;
  if (!parameters.empty() && parameters.back().name == kAddedParameter) {
    parameters.pop_back();
    match.values.emplace(parameters.size(), by_value(std::int32_t{}));
  }
  const std::string& place = launch.user->args_place;
  if (parameters.size() != launch.args.size()) {
    std::vector<std::string> texts(parameters.size());
    std::ranges::transform(parameters, texts.begin(), &KernelParameter::text);
    throw Failure(fmt::format("{}: {}({}) takes {} arguments, and args has {}", place, launch.kernel,
                              fmt::join(texts, ", "), parameters.size(), launch.args.size()));
  }
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    try {
      match_argument(index, parameters[index], launch, buffers, programs, match);
    } catch (const UnfitArgument& mismatch) {
      throw Failure(fmt::format("{}: argument {} of {}, `{}`, {}", place, index + 1, launch.kernel,
                                parameters[index].text(), mismatch.what()));
    }
  }
  return match;
}

}  // namespace clwhy
