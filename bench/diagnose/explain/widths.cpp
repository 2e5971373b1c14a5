#include "diagnose/explain/widths.hpp"

#include <iostream>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace clwhy {
namespace {

nlohmann::json read_json(const std::filesystem::path& path) {
  constexpr std::size_t kLargestKiB = 64 * kKiB;
  constexpr int kDeepestNesting = 16;
  const auto is_shallow = [&](int depth, nlohmann::json::parse_event_t /*event*/,
                              const nlohmann::json& /*value*/) {
    if (depth > kDeepestNesting) throw Refusal(path.string() + " is nested more than 16 deep");
    return true;
  };
  try {
    return nlohmann::json::parse(read_text(path, kLargestKiB), is_shallow);
  } catch (const nlohmann::json::exception& error) {
    throw Refusal(fmt::format("{} is not JSON: {}", path.string(), error.what()));
  }
}

nlohmann::json description_in(const std::filesystem::path& path) {
  const nlohmann::json document = read_json(path);
  const nlohmann::json::json_pointer in_a_run("/context/description");
  const nlohmann::json& description = document.contains(in_a_run) ? document.at(in_a_run) : document;
  if (!description.contains("describe_format"))
    throw Refusal(path.string() +
                  " does not describe a device. --describe --describe_out=FILE writes a file that does");
  if (description.at("describe_format") != 1)
    throw Refusal(path.string() + " is from a later release of clwhy");
  return description;
}

}  // namespace

Model model_for(const Options& options) {
  Model model;
  const nlohmann::json description =
      options.explain_device.empty() ? nlohmann::json() : description_in(options.explain_device);
  for (const Width& width : kWidths) {
    std::size_t& value = model.*width.value;
    if (options.model_flags.contains(width.flag)) {
      value = options.model_flags.at(width.flag);
    } else if (!description.is_null()) {
      const nlohmann::json given = description.value(width.key, nlohmann::json());
      if (given.is_number_unsigned() && kPossibleWidths.contains(given)) {
        value = given;
      } else {
        std::cerr << fmt::format("clwhy: {} has no {} from 4 to 128, so the model keeps {}\n",
                                 options.explain_device.string(), width.key, value);
      }
    }
  }
  return model;
}

}  // namespace clwhy
