#include "run/types.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include "support/error.hpp"

namespace clwhy {
namespace {

// What `statements` write to the first `count` entries of clwhy_is, in a kernel at the end of the launch's
// program. Throws a Failure if that does not build.
std::vector<cl_int> probe(const std::string& declarations, const std::string& statements, std::size_t count,
                          Launch launch, Programs& programs) {
  // A rewrite keeps the types, and need not be built twice.
  launch.rewritten.clear();
  launch.added_options.clear();
  // OpenCL C 1.1 knows doubles only on request.
  const std::string appendix = fmt::format(
      "#pragma clang diagnostic ignored \"-Weverything\"\n"
      "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n{}\nkernel void "
      "clwhy_probe(global int* clwhy_is) "
      "{{{}}}",
      declarations, statements);
  cl::Kernel kernel(programs.with_appendix(launch, appendix), "clwhy_probe");
  const Device& device = programs.device();
  std::vector<cl_int> values(count);
  const std::size_t bytes = count * sizeof(cl_int);
  const cl::Buffer answer(device.context, CL_MEM_COPY_HOST_PTR, bytes, values.data());
  kernel.setArg(0, answer);
  device.queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1);
  device.queue.enqueueReadBuffer(answer, CL_TRUE, 0, bytes, values.data());
  return values;
}

// The values of integer expressions, or none if they do not build.
std::vector<cl_int> evaluate(const std::vector<std::string>& expressions, const Launch& launch,
                             Programs& programs) {
  std::string statements;
  for (std::size_t i = 0; i < expressions.size(); ++i)
    statements += fmt::format("clwhy_is[{}] = {};", i, expressions[i]);
  try {
    return probe("", statements, expressions.size(), launch, programs);
  } catch (const Failure&) {
    return {};
  }
}

// Those that need no extension but the device's doubles.
std::vector<std::string> vector_names(const DeviceInfo& device) {
  std::vector<std::string> names{"half"};
  for (const std::string& element : element_names()) {
    if (element == "half" || (element == "double" && !device.has_double)) continue;
    for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) names.push_back(vector_of(element, lanes));
  }
  return names;
}

std::string literal(double value) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
  return value == std::floor(value) && std::abs(value) <= 0x1p53 ? fmt::format("{:.0f}", value)
                                                                 : fmt::format("{:.17e}", value);
}

// The members in their braces, each in the place of the {} in `form`.
std::string initialiser(const Numbers& members, const std::string& form) {
  std::string text;
  auto next = members.values.begin();
  for (const char letter : members.nesting)
    text += letter == '#' ? fmt::format(fmt::runtime(form), literal(*next++)) : std::string(1, letter);
  return text;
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

std::optional<Lanes> built_in_lanes(const std::string& name) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const std::optional<Element> type = element_named(name.substr(0, digits));
  for (const std::size_t count : {1, 2, 3, 4, 8, 16}) {
    if (type && name == vector_of(name_of(*type), count)) return Lanes{*type, count};
  }
  return std::nullopt;
}

std::optional<Lanes> lanes_of(const std::string& name, const Launch& launch, Programs& programs) {
  if (const std::optional<Lanes> known = built_in_lanes(name)) return known;
  const std::vector<std::string> names = vector_names(programs.device().info);
  std::vector<std::string> tests(names.size());
  std::ranges::transform(names, tests.begin(), [&](const std::string& known) {
    const std::string test = fmt::format("__builtin_types_compatible_p({}, {})", name, known);
    return known == "char" ? fmt::format("{} || __builtin_types_compatible_p({}, signed char)", test, name)
                           : test;
  });
  const std::vector<cl_int> is_it = evaluate(tests, launch, programs);
  const auto found = std::ranges::find(is_it, 1);
  return found == is_it.end() ? std::nullopt : built_in_lanes(names[found - is_it.begin()]);
}

std::optional<std::size_t> size_of_type(const std::string& name, const Launch& launch, Programs& programs) {
  if (const std::optional<Lanes> lanes = built_in_lanes(name))
    return lanes->stored_count() * size_of(lanes->type);
  const std::vector<cl_int> values = evaluate({"sizeof(" + name + ")"}, launch, programs);
  return values.empty() ? std::nullopt : std::optional<std::size_t>(values[0]);
}

RawValue initialised_struct(const std::string& name, const Numbers& members, const Launch& launch,
                            Programs& programs) {
  const std::optional<std::size_t> bytes = size_of_type(name, launch, programs);
  if (!bytes) throw Failure("the type has no size");
  std::string declaration;
  for (const char* warning : {"excess-initializers", "missing-field-initializers", "constant-conversion",
                              "literal-conversion", "sign-conversion"})
    declaration += fmt::format("#pragma clang diagnostic error \"-W{}\"\n", warning);
  // A constant draws the compiler's complaints, and has padding that a checker lets us read. But NVIDIA's
  // compiler lays out its 3-vectors wrongly and passes over excess members, so a variable counts and holds
  // them.
  declaration += fmt::format("constant {} clwhy_constant = {};\n", name, initialiser(members, "{}"));
  declaration += "#pragma clang diagnostic ignored \"-Weverything\"";
  const std::string copy = fmt::format(
      "union {{ {0} value; uchar bytes[{1}]; }} clwhy_union = {{{2}}};"
      "for (volatile uint i = 0; i < {1}u; i += 1u) clwhy_is[i + 1u] = {3}[i];",
      name, *bytes, initialiser(members, "(++*clwhy_is, {})"),
      programs.device().traits.tracks_accesses ? "((constant uchar*)&clwhy_constant)" : "clwhy_union.bytes");
  try {
    const std::vector<cl_int> values = probe(declaration, copy, *bytes + 1, launch, programs);
    if (values.front() < std::ssize(members.values)) throw Failure("excess elements in the initializer");
    return {{values.begin() + 1, values.end()}};
  } catch (const Failure& failure) {
    std::cmatch complaint;
    static const std::regex error(R"(error: (?:[^\n]{0,500}:\d+: )?([^\n\[]{1,500}))");
    throw Failure(std::regex_search(failure.what(), complaint, error) ? complaint.str(1) : failure.what());
  }
}

Padding padding_of(const std::string& name, const Launch& launch, Programs& programs) {
  if (!built_in_lanes(name)) {
    const std::string body = struct_body(name, " " + programs.files().with_headers(launch));
    const std::vector<std::string> members = three_vector_members(body);
    if (!body.empty()) return members.empty() ? Padding{} : of_struct(name, members, launch, programs);
  }
  const std::optional<Lanes> lanes = lanes_of(name, launch, programs);
  return lanes && lanes->count == 3 ? of_vector(4 * size_of(lanes->type)) : Padding{};
}

}  // namespace clwhy
