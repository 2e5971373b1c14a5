#include "harness/tuning_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/error.hpp"
#include "harness/files.hpp"

namespace clwhy {
namespace fs = std::filesystem;
namespace {

constexpr int kFormatVersion = 1;
constexpr std::size_t kLargestFile = 16 * kMiB;
constexpr int kDeepestNesting = 16;

// device -> driver -> case -> parameter -> value
using Winners = std::map<std::string, std::map<std::string, std::map<std::string, Choice>>>;

[[noreturn]] void refuse(const fs::path& path, const std::string& cause) {
  throw Refusal(
      fmt::format("cannot use the tuning file {}: {}. Mend or delete it, or name another with --tuning_file",
                  path.string(), cause));
}

Winners load(const fs::path& path) {
  using nlohmann::json;
  if (path.empty() || !fs::exists(path)) return {};
  if (!fs::is_regular_file(path)) refuse(path, "it is not a file");
  if (fs::file_size(path) > kLargestFile) refuse(path, "it is larger than 16 MiB");
  const auto check = [&](int depth, json::parse_event_t event, const json& value) {
    if (depth > kDeepestNesting) refuse(path, "it is nested more than 16 deep");
    if (event == json::parse_event_t::value && !value.is_number_unsigned()) {
      refuse(path, value.dump() + " is not a whole number");
    }
    return true;
  };
  try {
    const json document = json::parse(read_file(path), check);
    if (document.at("format_version") != kFormatVersion) {
      refuse(path, fmt::format("its format_version is {}, and this release reads {}",
                               document.at("format_version").dump(), kFormatVersion));
    }
    return document.at("winners").get<Winners>();
  } catch (const json::exception& error) {
    refuse(path, error.what());
  }
}

}  // namespace

TuningFile::TuningFile(fs::path path, const DeviceInfo& device)
    : path_(std::move(path)),
      device_(device.name),
      driver_(device.driver),
      winners_(load(path_)[device_][driver_]) {}

std::optional<Choice> TuningFile::find(const Case& variant) const {
  const auto saved = winners_.find(variant.name);
  if (saved == winners_.end()) return std::nullopt;
  const Choice& choice = saved->second;
  const auto allows = [&](const Parameter& parameter) {
    return choice.contains(parameter.name) &&
           std::ranges::count(parameter.values, choice.at(parameter.name)) > 0;
  };
  const std::vector<Parameter>& declared = variant.tunable.parameters;
  if (choice.size() != declared.size() || !std::ranges::all_of(declared, allows)) return std::nullopt;
  if (variant.tunable.launches(choice).empty()) return std::nullopt;
  return choice;
}

void TuningFile::save(const std::string& case_name, const Choice& winner) {
  Winners all = load(path_);
  all[device_][driver_][case_name] = winners_[case_name] = winner;
  replace_file(path_, nlohmann::json{{"format_version", kFormatVersion}, {"winners", all}}.dump(2) + "\n");
}

}  // namespace clwhy
