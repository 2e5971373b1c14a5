#include "run/types.hpp"

#include <algorithm>
#include <regex>

#include "support/error.hpp"

namespace clwhy {
namespace {

// The values of integer expressions at the end of the launch's program, or none if they do not build.
std::vector<cl_int> evaluate(const std::vector<std::string>& expressions, const Launch& launch,
                             Programs& programs) {
  std::string probe = "kernel void clwhy_probe(global int* clwhy_is) {";
  for (std::size_t i = 0; i < expressions.size(); ++i)
    probe += fmt::format("clwhy_is[{}] = {};", i, expressions[i]);
  cl::Kernel kernel;
  try {
    kernel = cl::Kernel(programs.with_appendix(launch, probe + "}"), "clwhy_probe");
  } catch (const Failure&) {
    return {};
  }
  const Device& device = programs.device();
  std::vector<cl_int> values(expressions.size());
  const std::size_t bytes = values.size() * sizeof(cl_int);
  const cl::Buffer answer(device.context, CL_MEM_WRITE_ONLY, bytes);
  kernel.setArg(0, answer);
  device.queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1);
  device.queue.enqueueReadBuffer(answer, CL_TRUE, 0, bytes, values.data());
  return values;
}

void mark_fourth_lane(Padding& padding, std::size_t offset, std::size_t vector_bytes) {
  std::fill_n(padding.bytes.begin() + offset + vector_bytes / 4 * 3, vector_bytes / 4, true);
}

Padding of_vector(std::size_t bytes) {
  Padding padding{std::vector<bool>(bytes)};
  mark_fourth_lane(padding, 0, bytes);
  return padding;
}

// What stands between the braces of the struct that has this tag or typedef.
std::string struct_body(const std::string& name, const std::string& source) {
  const std::regex word("\\b" + name.substr(name.rfind(' ') + 1) + "\\b");
  for (std::size_t at = 0; (at = source.find("struct", at + 1)) != std::string::npos;) {
    const std::size_t open = source.find_first_of("{;,", at);
    const std::size_t close = source.find('}', open);
    if (close == std::string::npos || source[open] != '{') continue;
    const std::string names =
        source.substr(at, open - at) + source.substr(close, source.find(';', close) - close);
    if (std::regex_search(names, word)) return source.substr(open, close - open);
  }
  return "";
}

// Each as a designator: "velocity", "corners[2]".
std::vector<std::string> three_vector_members(const std::string& body) {
  static const std::regex declaration(R"(\bu?(?:char|short|int|long|half|float|double)3\s+([\w\s,\[\]]+);)");
  static const std::regex declarator(R"((\w+)\s*(?:\[\s*(\w+)\s*\])?)");
  std::vector<std::string> members;
  for (std::sregex_iterator line(body.begin(), body.end(), declaration), end; line != end; ++line) {
    for (std::sregex_iterator one((*line)[1].first, (*line)[1].second, declarator); one != end; ++one) {
      members.push_back(one->str(1) + ((*one)[2].matched ? "[0]" : ""));
    }
  }
  return members;
}

Padding of_struct(const std::string& name, const std::vector<std::string>& members, const Launch& launch,
                  Programs& programs) {
  std::vector<std::string> expressions{fmt::format("sizeof({})", name)};
  for (const std::string& member : members) {
    const auto size_of_member = [&](const std::string& one) {
      return fmt::format("sizeof((({}*)0)->{})", name, one);
    };
    expressions.insert(expressions.end(),
                       {fmt::format("__builtin_offsetof({}, {})", name, member), size_of_member(member),
                        size_of_member(member.substr(0, member.find('[')))});
  }
  const std::vector<cl_int> values = evaluate(expressions, launch, programs);
  if (values.empty()) return {};
  Padding padding{std::vector<bool>(values[0])};
  for (std::size_t i = 1; i < values.size(); i += 3) {
    const cl_int offset = values[i];
    const cl_int vector_bytes = values[i + 1];
    for (cl_int done = 0; done < values[i + 2]; done += vector_bytes)
      mark_fourth_lane(padding, offset + done, vector_bytes);
  }
  return padding;
}

}  // namespace

std::optional<Element> scalar_type(const std::string& name, const Launch& launch, Programs& programs) {
  if (const std::optional<Element> known = element_named(name)) return known;
  // These do not build for a vector, a struct or an image.
  const std::vector<cl_int> traits =
      evaluate({"sizeof(" + name + ")", "(" + name + ")0.5f > 0", "(" + name + ")-1 < 0"}, launch, programs);
  for (const std::string& candidate : element_names()) {
    const Element type = *element_named(candidate);
    const std::vector<cl_int> own{static_cast<cl_int>(size_of(type)), !is_integer(type),
                                  converted(-1, type).has_value()};
    if (own == traits) return type;
  }
  return std::nullopt;
}

Padding padding_of(const std::string& name, const Launch& launch, Programs& programs) {
  const std::string lane = name.substr(0, name.find_last_not_of("0123456789") + 1);
  if (const std::optional<Element> element = element_named(lane))
    return name == lane + "3" ? of_vector(4 * size_of(*element)) : Padding{};

  const std::string body = struct_body(name, " " + programs.files().with_headers(launch));
  if (!body.empty()) {
    const std::vector<std::string> members = three_vector_members(body);
    return members.empty() ? Padding{} : of_struct(name, members, launch, programs);
  }
  std::string is_three_vector = "0";
  for (const std::string& element : element_names()) {
    if (element == "half" || (element == "double" && !programs.device().info.has_double)) continue;
    is_three_vector += fmt::format(" || __builtin_types_compatible_p({}, {}3)", name, element);
  }
  const std::vector<cl_int> values = evaluate({is_three_vector, "sizeof(" + name + ")"}, launch, programs);
  return !values.empty() && values[0] != 0 ? of_vector(values[1]) : Padding{};
}

}  // namespace clwhy
