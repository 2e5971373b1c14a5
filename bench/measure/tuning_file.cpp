#include "measure/tuning_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "describe/choices.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace fs = std::filesystem;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Winner, problem, source, values)

namespace {

using nlohmann::json;

constexpr int kFormatVersion = 2;
constexpr std::size_t kLargestFile = 16 * kMiB;
constexpr int kDeepestNesting = 16;

// device -> driver -> case
template <class T>
using ByCase = std::map<std::string, std::map<std::string, std::map<std::string, T>>>;
using Winners = ByCase<std::vector<Winner>>;

// FNV-1a, since std::hash may change between releases.
std::string digest(const std::string& text) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const unsigned char letter : text) hash = (hash ^ letter) * 0x100000001b3U;
  return fmt::format("{:016x}", hash);
}

Winners upgraded(const ByCase<Choice>& format_1) {
  Winners winners;
  for (const auto& [device, drivers] : format_1) {
    for (const auto& [driver, cases] : drivers) {
      for (const auto& [name, values] : cases) winners[device][driver][name] = {{.values = values}};
    }
  }
  return winners;
}

bool is_declared(const Choice& choice, const Tunable& tunable) {
  const auto allows = [&](const Parameter& parameter) {
    return choice.contains(parameter.name) &&
           std::ranges::count(parameter.values, choice.at(parameter.name)) > 0;
  };
  return choice.size() == tunable.parameters.size() && std::ranges::all_of(tunable.parameters, allows) &&
         !tunable.launches(choice).empty();
}

// A built-in kernel may have gained or lost parameters since format 1. New ones take their defaults.
Choice with_present_parameters(const Choice& old, const Tunable& tunable) {
  Choice present = default_choice(tunable);
  bool shares_any = false;
  for (auto& [name, value] : present) {
    if (!old.contains(name)) continue;
    value = old.at(name);
    shares_any = true;
  }
  return shares_any ? present : old;
}

bool has_same_subject(const Winner& one, const Winner& other) {
  return one.problem == other.problem && one.source == other.source;
}

[[noreturn]] void refuse(const fs::path& path, const std::string& cause) {
  throw Refusal(
      fmt::format("cannot use the tuning file {}: {}. Fix or delete it, or name another with --tuning_file",
                  path.string(), cause));
}

Winners load(const fs::path& path) {
  if (std::error_code unreachable; path.empty() || !fs::exists(path, unreachable)) return {};
  if (!fs::is_regular_file(path)) refuse(path, "it is not a file");
  if (fs::file_size(path) > kLargestFile) refuse(path, "it is larger than 16 MiB");
  const auto check = [&](int depth, json::parse_event_t event, const json& value) {
    if (depth > kDeepestNesting) refuse(path, "it is nested more than 16 deep");
    if (event == json::parse_event_t::value && !value.is_number_unsigned() && !value.is_string()) {
      refuse(path, value.dump() + " is not a whole number");
    }
    return true;
  };
  try {
    const json document = json::parse(read_file(path), check);
    const json& version = document.at("format_version");
    if (version == 1) return upgraded(document.at("winners").get<ByCase<Choice>>());
    if (version == kFormatVersion) return document.at("winners").get<Winners>();
    refuse(path, fmt::format("its format_version is {}, and this release reads up to {}", version.dump(),
                             kFormatVersion));
  } catch (const json::exception& error) {
    refuse(path, error.what());
  }
}

}  // namespace

TuningFile::TuningFile(fs::path path, const DeviceInfo& device, KernelFiles files)
    : path_(std::move(path)),
      device_(device.name),
      driver_(device.driver),
      files_(std::move(files)),
      winners_(load(path_)[device_][driver_]) {}

Winner TuningFile::winner_for(const Case& variant, Choice values) const {
  std::string problem;
  for (const Param& param : all_params(variant)) problem += fmt::format("{}={} ", param.key, param.text);
  for (const Buffer& buffer : variant.problem->buffers)
    problem += fmt::format("{}[{}] ", name_of(buffer.element), buffer.count);
  std::string source;
  for (const Launch& launch : variant.tunable.launches(values)) {
    problem += fmt::format("{}/{} ", fmt::join(launch.global, "x"), fmt::join(launch.local, "x"));
    source += fmt::format("{} {} {} ", files_.with_headers(launch), launch.kernel,
                          launch.user ? launch.user->options : "");
    for (const Define& define : launch.defines) source += fmt::format("{}={} ", define.name, define.text);
  }
  return {digest(problem), digest(source), std::move(values)};
}

std::optional<Choice> TuningFile::find(const Case& variant) const {
  const auto saved = winners_.find(variant.name.text());
  if (saved == winners_.end()) return std::nullopt;
  std::optional<Choice> for_anything;
  for (Winner winner : saved->second) {
    const bool is_of_format_1 = has_same_subject(winner, {});
    if (is_of_format_1 && !variant.problem->is_users)
      winner.values = with_present_parameters(winner.values, variant.tunable);
    if (!is_declared(winner.values, variant.tunable)) continue;
    if (is_of_format_1) for_anything = winner.values;
    if (has_same_subject(winner, winner_for(variant, winner.values))) return winner.values;
  }
  return for_anything;
}

void TuningFile::save(const Case& variant, const Choice& values) {
  const FileLock lock(path_);
  Winners all = load(path_);
  std::vector<Winner>& own = all[device_][driver_][variant.name.text()];
  std::erase_if(own, [&](const Winner& old) {
    return is_declared(old.values, variant.tunable) && has_same_subject(old, winner_for(variant, old.values));
  });
  own.push_back(winner_for(variant, values));
  winners_[variant.name.text()] = own;
  replace_file(path_, json{{"format_version", kFormatVersion}, {"winners", all}}.dump(2) + "\n");
}

}  // namespace clwhy
