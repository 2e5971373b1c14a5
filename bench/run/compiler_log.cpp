#include "run/compiler_log.hpp"

#include <fmt/format.h>

#include <regex>
#include <sstream>

namespace clwhy {
namespace {

constexpr std::size_t kLongestLine = 1000;

// Built-ins and types that a compiler calls unknown without naming their extension.
struct Feature {
  const char* words;
  const char* extension;
  const char* or_extension = nullptr;
};

constexpr std::array<Feature, 5> kFeatures{{
    {R"((\b|_Z\d+)intel_sub_group_)", "cl_intel_subgroups"},
    {R"((\b|_Z\d+)sub_group_shuffle)", "cl_khr_subgroup_shuffle"},
    {R"((\b|_Z\d+)(sub_group_|get_(max_|num_)?sub_group))", "cl_khr_subgroups", "cl_intel_subgroups"},
    {R"(type (name )?'(__private |const )*half\d*'|half precision)", "cl_khr_fp16"},
    {R"(type name 'double\d+')", "cl_khr_fp64"},
}};

std::optional<std::string> extension_in(const std::string& line, const std::string& extensions) {
  const auto has = [&](const std::string& name) {
    return extensions.find(" " + name + " ") != std::string::npos;
  };
  static const std::regex named(R"(\b(cl_(khr|ext|intel|amd|nv|arm|qcom|img)_\w+))");
  for (std::sregex_iterator found(line.begin(), line.end(), named), end; found != end; ++found) {
    if (!has(found->str(1))) return found->str(1);
  }
  for (const Feature& feature : kFeatures) {
    const bool is_there =
        has(feature.extension) || (feature.or_extension != nullptr && has(feature.or_extension));
    if (!is_there && std::regex_search(line, std::regex(feature.words))) return feature.extension;
  }
  return std::nullopt;
}

// Whether the options ask for an OpenCL C that the device cannot build even an empty kernel in.
std::optional<std::string> lacking_version(const std::string& options, const Device& device) {
  std::smatch asked;
  static const std::regex later(R"(-cl-std=CL([23]\.[0-2])\b)");
  if (!std::regex_search(options, asked, later)) return std::nullopt;
  try {
    cl::Program(device.context, "kernel void empty(int unused) {}")
        .build({device.handle}, asked.str().c_str());
  } catch (const cl::BuildError&) {
    return "OpenCL C " + asked.str(1);
  }
  return std::nullopt;
}

}  // namespace

std::string at_own_lines(std::string log, const std::string& own_name, const std::string& file,
                         std::ptrdiff_t lines_in_front) {
  const std::regex place(own_name + R"(:(\d+))");
  std::string mended;
  for (std::smatch found; std::regex_search(log, found, place); log = found.suffix()) {
    mended += fmt::format("{}{}:{}", found.prefix().str(), file, std::stol(found[1]) - lines_in_front);
  }
  mended += log;
  return mended.erase(mended.find_last_not_of('\n') + 1);
}

std::optional<std::string> lack_behind(const std::string& log, const std::string& options,
                                       const Device& device) {
  if (log.find("too much shared data") != std::string::npos)
    return "it needs more local memory than the device has";
  if (const auto version = lacking_version(options, device)) {
    return device.info.is_simulator
               ? "Oclgrind lacks " + *version + ". Most such kernels build with -cl-std=CL2.0 too"
               : "the device lacks " + *version;
  }

  // Only errors count: a typing mistake beside a harmless warning about an extension is still a mistake.
  static const std::regex is_error(R"(\berror\b|\bfatal\b|Cannot find symbol)", std::regex::icase);
  const std::string extensions = " " + device.handle.getInfo<CL_DEVICE_EXTENSIONS>() + " ";
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    line.resize(std::min(line.size(), kLongestLine));
    if (!std::regex_search(line, is_error)) continue;
    if (const auto extension = extension_in(line, extensions))
      return fmt::format("the device lacks {} ({})", *extension, line);
  }
  return std::nullopt;
}

}  // namespace clwhy
