#include "selection.hpp"

#include <regex>

#include "experiment/cases.hpp"
#include "harness/error.hpp"

namespace clwhy {
namespace {

constexpr const char* kNameSuffix = "/manual_time";  // Google Benchmark appends it

std::vector<Entry> select(std::vector<Entry> entries, const std::string& filter) {
  if (filter.empty() || filter == "all") return entries;
  const bool inverted = filter.starts_with('-');
  std::regex pattern;
  try {
    pattern.assign(filter.substr(inverted ? 1 : 0), std::regex::extended);
  } catch (const std::regex_error& error) {
    throw Refusal(fmt::format("--benchmark_filter={} is not a regular expression: {}", filter, error.what()));
  }
  std::erase_if(entries, [&](const Entry& entry) {
    return inverted == (std::regex_search(entry.name(), pattern) ||
                        std::regex_search(entry.name() + kNameSuffix, pattern));
  });
  if (entries.empty()) {
    throw Refusal(
        fmt::format("--benchmark_filter={} matches no case. --benchmark_list_tests names them", filter));
  }
  return entries;
}

}  // namespace

std::vector<Entry> chosen_entries(const Options& options) {
  if (options.experiment.empty()) return select(describe_fixtures(options.settings), options.filter);
  const Experiment experiment = read_experiment(options.experiment);
  return select(describe_experiment(options.check ? at_check_values(experiment) : experiment,
                                    options.settings, options.session),
                options.filter);
}

void list_entries(const std::vector<Entry>& entries) {
  for (const Entry& entry : entries) fmt::print("{}{}\n", entry.name(), kNameSuffix);
}

}  // namespace clwhy
