#include "run/signature.hpp"

#include <algorithm>

#include "run/nvidia.hpp"
#include "run/types.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

struct Declared {
  std::string type;  // as written, so it can be a typedef; a pointer's ends in *
  std::string name;
  cl_kernel_arg_address_qualifier space = 0;

  [[nodiscard]] bool is_pointer() const { return type.ends_with('*'); }
  [[nodiscard]] bool is_local() const { return space == CL_KERNEL_ARG_ADDRESS_LOCAL; }
  [[nodiscard]] std::string text() const { return (is_local() ? "local " : "") + type + " " + name; }

  [[nodiscard]] std::string pointee() const { return type.substr(0, type.find_last_not_of("* ") + 1); }

  // "float" for float4*.
  [[nodiscard]] std::string lane_type() const {
    return type.substr(0, type.find_last_not_of("0123456789* ") + 1);
  }
};

std::vector<Declared> parameters_of(const cl::Kernel& kernel) {
  std::vector<Declared> parameters(kernel.getInfo<CL_KERNEL_NUM_ARGS>());
  for (cl_uint index = 0; index < parameters.size(); ++index) {
    parameters[index] = {kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index),
                         kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index),
                         kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index)};
  }
  return parameters;
}

// What is wrong with giving this argument to a pointer, if anything is.
std::string pointer_mismatch(const Declared& parameter, const Argument& argument,
                             const std::vector<Buffer>& buffers) {
  if (parameter.is_local()) {
    return std::holds_alternative<LocalBytes>(argument) ? "" : "takes a size, as { local_bytes = 1024 }";
  }
  const auto* name = std::get_if<std::string>(&argument);
  if (name == nullptr) return "takes the name of a buffer";
  const std::string held = name_of(std::ranges::find(buffers, *name, &Buffer::name)->element);
  const bool fits = !element_named(parameter.lane_type()) || parameter.lane_type() == held;
  return fits ? "" : fmt::format("does not match the buffer {}, whose type is {}", *name, held);
}

}  // namespace

Match match_signature(const Launch& launch, const std::vector<Buffer>& buffers, Programs& programs) {
  std::vector<Declared> parameters = parameters_of(programs.kernel(launch).kernel);
  Match match;
  if (!parameters.empty() && parameters.back().name == kAddedParameter) {
    parameters.pop_back();
    match.numbers.emplace(parameters.size(), std::int32_t{});
  }
  const std::string& place = launch.user->args_place;
  if (parameters.size() != launch.args.size()) {
    std::vector<std::string> texts(parameters.size());
    std::ranges::transform(parameters, texts.begin(), &Declared::text);
    throw Failure(fmt::format("{}: {}({}) takes {} arguments, and args has {}", place, launch.kernel,
                              fmt::join(texts, ", "), parameters.size(), launch.args.size()));
  }
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Declared& parameter = parameters[index];
    const auto mismatch = [&](const std::string& cause) {
      return Failure(fmt::format("{}: argument {} of {}, `{}`, {}", place, index + 1, launch.kernel,
                                 parameter.text(), cause));
    };
    if (parameter.is_pointer()) {
      const std::string cause = pointer_mismatch(parameter, launch.args[index], buffers);
      if (!cause.empty()) throw mismatch(cause);
      const auto* name = std::get_if<std::string>(&launch.args[index]);
      if (name != nullptr && std::ranges::find(buffers, *name, &Buffer::name)->role == Role::output)
        match.written_types.emplace(*name, parameter.pointee());
      continue;
    }
    const std::optional<Element> type = scalar_type(parameter.type, launch, programs);
    if (!type) throw mismatch("has a type that an experiment cannot pass: only pointers and scalars");
    const auto* number = std::get_if<Number>(&launch.args[index]);
    if (number == nullptr) throw mismatch("takes a number, not a buffer or local memory");
    const std::optional<Element> value = converted(number->value, *type);
    if (!value) throw mismatch(fmt::format("cannot hold {}", number->value));
    match.numbers.emplace(index, *value);
  }
  return match;
}

}  // namespace clwhy
