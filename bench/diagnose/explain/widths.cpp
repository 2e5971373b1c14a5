#include "diagnose/explain/widths.hpp"

#include <fmt/format.h>

#include <iostream>

#include "describe/size.hpp"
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

Costs costs_of(const nlohmann::json& run, const std::filesystem::path& path) {
  try {
    Costs costs = costs_in(run);
    if (run.at("context").value("device_kind", "") != "gpu")
      std::cerr << fmt::format(
          "clwhy: {} is not of a GPU, so the model fits it badly. --why measures on a CPU\n", path.string());
    return costs;
  } catch (const nlohmann::json::exception&) {
    throw Refusal(path.string() +
                  " is not a result of clwhy: it needs a context that names a device, and rows");
  }
}

}  // namespace

ModelledDevice modelled_device(const std::filesystem::path& path,
                               const std::map<std::string, std::size_t>& model_flags) {
  const nlohmann::json document = path.empty() ? nlohmann::json() : read_json(path);
  const nlohmann::json::json_pointer in_a_run("/context/description");
  const nlohmann::json& description = document.contains(in_a_run) ? document.at(in_a_run) : document;
  const bool is_described = description.contains("describe_format");
  if (!path.empty() && !is_described && !document.contains("benchmarks"))
    throw Refusal(path.string() +
                  " does not describe a device. --describe_out and --benchmark_out write files that do");
  if (is_described && description.at("describe_format") != 1)
    throw Refusal(path.string() + " is from a later release of clwhy");

  ModelledDevice device{.costs = document.contains("benchmarks") ? costs_of(document, path) : Costs()};
  device.model.units = static_cast<std::size_t>(std::clamp(device.costs.units, 1.0, 1e6));
  for (const Width& width : kWidths) {
    std::size_t& value = device.model.*width.value;
    const nlohmann::json given =
        is_described ? description.value(width.key, nlohmann::json()) : nlohmann::json();
    if (model_flags.contains(width.flag)) {
      value = model_flags.at(width.flag);
    } else if (given.is_number_unsigned() && kPossibleWidths.contains(given)) {
      value = given;
    } else if (!path.empty()) {
      std::cerr << fmt::format("clwhy: {} has no {} from 4 to 128, so the model keeps {}\n", path.string(),
                               width.key, value);
    }
  }
  return device;
}

}  // namespace clwhy
