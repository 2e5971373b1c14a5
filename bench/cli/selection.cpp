#include "cli/selection.hpp"

#include <regex>
#include <set>

#include "describe/choices.hpp"
#include "diagnose/device/gauge.hpp"
#include "experiment/cases.hpp"
#include "output/console.hpp"
#include "output/fields.hpp"
#include "support/error.hpp"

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
  return entries;
}

std::vector<Entry> from_fixtures(const Options& options) {
  return select(describe_fixtures(sized_setup(options)), options.filter);
}

// A filter can name a size that this GPU is too slow to get by default.
bool names_full_sizes_alone(Options options) {
  if (options.size_for || !options.experiment.empty() || !is_slow(options.setup.device.gauge.speed) ||
      !from_fixtures(options).empty())
    return false;
  options.size_for = Speed{};
  return !from_fixtures(options).empty();
}

std::vector<Entry> from_experiment(const Options& options, const TuningFile* winners) {
  const Experiment experiment = read_experiment(options.experiment, options.settings);
  require_inputs_kept(options, files_read_by(experiment));
  std::vector<Entry> entries = describe_experiment(options.check ? at_check_values(experiment) : experiment,
                                                   options.setup, winners, options.tuning.tune);
  if (!options.check)
    require_room(experiment, entries, options.setup.device);  // --check has limits of its own
  return select(std::move(entries), options.filter);
}

}  // namespace

std::vector<Entry> chosen_entries(const Options& options, const TuningFile* winners) {
  std::vector<Entry> entries =
      options.experiment.empty() ? from_fixtures(options) : from_experiment(options, winners);
  if (entries.empty()) {
    const bool may_be_reduced =
        options.setup.device.is_gpu && options.filter.find("size:") != std::string::npos;
    throw Refusal(fmt::format(
        "--benchmark_filter={} matches no case. --benchmark_list_tests names them{}", options.filter,
        may_be_reduced ? ". A slow or small GPU gets smaller sizes, unless --size gives one" : ""));
  }
  return entries;
}

void choose_setup(Options& options) {
  DeviceInfo& device = options.setup.device = describe_device(options.device);
  options.setup.gpu_kernels = options.kernels.empty() ? !device.is_cpu : options.kernels == "gpu";
  const bool only_lists = options.list_cases && (options.size_for || !options.experiment.empty());
  if (device.is_gpu && !only_lists) device.gauge = gauge_of(device, options.device, options.limits);
  if (!names_full_sizes_alone(options)) return;
  fmt::print(stderr,
             "clwhy: the filter needs --size_for=full, at which a launch can take long on this GPU\n");
  options.size_for = Speed{};
}

Setup sized_setup(const Options& options) {
  Setup setup = options.setup;
  if (setup.device.is_gpu && options.size_for) setup.device.gauge.speed = *options.size_for;
  return setup;
}

std::vector<const Case*> cases_with_kernels(const std::vector<Entry>& entries, const std::string& purpose) {
  std::vector<const Case*> cases;
  std::set<std::string> seen;
  for (const Entry& entry : entries) {
    for (const Case* variant : entry.cases()) {
      if (!default_launches(*variant).empty() && seen.insert(variant->name).second) cases.push_back(variant);
    }
  }
  if (cases.empty()) throw Refusal("none of the chosen cases has a kernel for " + purpose);
  return cases;
}

int list_entries(const std::vector<Entry>& entries) {
  std::string text;
  for (const Entry& entry : entries) text += entry.name() + kNameSuffix + "\n";
  say(text);
  return 0;
}

}  // namespace clwhy
