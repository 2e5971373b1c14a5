#include "diagnose/check/sizes.hpp"

#include <cmath>
#include <numeric>
#include <regex>

#include "describe/choices.hpp"
#include "experiment/experiment.hpp"
#include "select/selection.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

// Looking for races takes about 50 bytes for each byte of a buffer.
constexpr double kMostWorkItems = 262144;
constexpr double kMostMiB = 32;

// The names of the flags that set how large a problem is.
std::vector<std::string> scale_flags() {
  std::vector<std::string> names{kSizeAxis.name};
  for (const Flag& flag : fixture_flags()) {
    if (flag.is_scale) names.push_back(flag.name);
  }
  return names;
}

CaseRequest at_small_sizes(CaseRequest request) {
  Setup& setup = request.setup;
  setup.quick = true;
  setup.size = setup.size.value_or(Size{37, 35});  // neither square nor whole groups
  for (const Flag& flag : fixture_flags()) {
    if (!flag.under_check.empty()) setup.flags.try_emplace(flag.name, flag.under_check);
  }
  // A name copied from a real run still finds its case.
  const std::regex scale(fmt::format("({}):[0-9x]+", fmt::join(scale_flags(), "|")));
  request.filter = std::regex_replace(request.filter, scale, "$1:[0-9x]+");
  return request;
}

double work_items(const Launch& launch) {
  return std::reduce(launch.global.begin(), launch.global.end(), 1.0, std::multiplies<double>());
}

// Some effects work long on each element. Where a case's groups are plain rows and its name gives neither
// size nor group, a few short rows run the same code.
void shorten_rows(std::vector<Entry>& entries, Setup setup) {
  setup.size = Size{13, 11};
  setup.group = Size{32, 1};
  std::map<std::string, Case> shorter;
  for (const Entry& entry : describe_fixtures(setup)) {
    for (const Case* variant : entry.cases()) shorter.emplace(variant->name.text(), *variant);
  }
  const auto shorten = [&](Case& variant) {
    const auto other = shorter.find(variant.name.text());
    if (other == shorter.end() || variant.launches.size() != 1 ||
        std::ranges::count(variant.name.params(), AxisKind::scale, &Param::kind) > 0)
      return;
    const Launch& launch = variant.launches.front();
    const bool is_row = launch.local.size() < 2 || launch.local[1] == 1;
    if (is_row && work_items(other->second.launches.at(0)) < work_items(launch)) variant = other->second;
  };
  for (Entry& entry : entries) {
    if (auto* comparison = std::get_if<Comparison>(&entry.what)) {
      shorten(comparison->control);
      shorten(comparison->treatment);
    } else {
      shorten(std::get<Case>(entry.what));
    }
  }
}

// Launches that only repeat the one before, on buffers that none of them updates, show nothing new.
void drop_repeats(Case& variant) {
  if (std::ranges::any_of(all_buffers(*variant.problem, variant), &Buffer::is_in_place)) return;
  const auto is_first_again = [&](const Launch& launch) { return launch == variant.launches.front(); };
  if (variant.launches.size() > 2 && std::ranges::all_of(variant.launches, is_first_again))
    variant.launches.resize(2);
}

}  // namespace

std::string shrinking_advice(const CaseRequest& request) {
  if (request.experiment.empty())
    return fmt::format("Choose a smaller --{}", fmt::join(scale_flags(), " or --"));
  return fmt::format("Give smaller values in a [check] table of {}, or with --set NAME=VALUE",
                     request.experiment.string());
}

std::optional<std::string> excess_for_check(const Case& variant, const CaseRequest& request) {
  const auto text = [&](double amount, double most, const char* unit) {
    return fmt::format("it has {:.0f} {}, and --check takes up to {}. {}", std::ceil(amount), unit, most,
                       shrinking_advice(request));
  };
  const double mebibytes = total_bytes(all_buffers(*variant.problem, variant)) / kMiB;
  for (const Launch& launch : default_launches(variant)) {
    if (work_items(launch) > kMostWorkItems)
      return text(work_items(launch), kMostWorkItems, "work-items in a launch");
  }
  return mebibytes > kMostMiB ? std::optional(text(mebibytes, kMostMiB, "MiB of buffers")) : std::nullopt;
}

std::vector<Entry> entries_to_check(CaseRequest request) {
  const bool is_built_in = request.experiment.empty();
  const auto is_given = [&](const std::string& flag) { return request.setup.flags.contains(flag); };
  const bool is_sized_by_user =
      !is_built_in || request.setup.size || std::ranges::any_of(scale_flags(), is_given);
  request.uses_check_values = true;
  if (is_built_in) request = at_small_sizes(request);
  std::vector<Entry> entries = chosen_entries(request);
  if (!is_sized_by_user && !request.setup.group) shorten_rows(entries, request.setup);
  for (Entry& entry : entries) {
    if (auto* variant = std::get_if<Case>(&entry.what); variant != nullptr && is_built_in)
      drop_repeats(*variant);
    if (!is_built_in || !is_sized_by_user || request.list_cases) continue;
    if (const auto excess = excess_for_check(entry.subject(), request))
      throw Refusal(entry.name().text() + " is too large: " + *excess);
  }
  return entries;
}

std::string reduction_note(const CaseRequest& request) {
  if (request.experiment.empty()) return "";
  std::vector<std::string> values;
  for (const Variable& smaller : read_experiment(request.experiment, request.settings).check) {
    std::vector<std::string> texts(smaller.values.size());
    std::ranges::transform(smaller.values, texts.begin(), &Expression::text);
    values.push_back(fmt::format("{} = {}", smaller.name, fmt::join(texts, ", ")));
  }
  if (values.empty()) return "";
  return fmt::format(
      "That is with [check]'s {}. A fault that needs a larger launch, unequal sides or a partial group may "
      "not show; --set gives other sizes.\n",
      fmt::join(values, " and "));
}

}  // namespace clwhy
