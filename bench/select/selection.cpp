#include "select/selection.hpp"

#include <regex>
#include <set>

#include "describe/choices.hpp"
#include "experiment/cases.hpp"
#include "gauge/gauge.hpp"
#include "output/console.hpp"
#include "output/fields.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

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
    return inverted == (std::regex_search(entry.name().text(), pattern) ||
                        std::regex_search(entry.name().text() + kNameSuffix, pattern));
  });
  return entries;
}

std::vector<Entry> from_fixtures(const CaseRequest& request) {
  return select(describe_fixtures(sized_setup(request)), request.filter);
}

// A filter can name a size that this GPU is too slow to get by default.
bool names_full_sizes_alone(CaseRequest request) {
  if (request.size_for || !request.experiment.empty() || !is_slow(request.setup.device.gauge.speed) ||
      !from_fixtures(request).empty())
    return false;
  request.size_for = Speed{};
  return !from_fixtures(request).empty();
}

std::vector<Entry> from_experiment(const CaseRequest& request, const TuningFile* winners, bool tunes) {
  const Experiment experiment = read_experiment(request.experiment, request.settings);
  require_inputs_kept(request, files_read_by(experiment));
  std::vector<Entry> entries = describe_experiment(
      request.uses_check_values ? at_check_values(experiment) : experiment, request.setup, winners, tunes);
  if (!request.uses_check_values)
    require_room(experiment, entries, request.setup.device);  // --check has limits of its own
  return select(std::move(entries), request.filter);
}

}  // namespace

std::vector<Entry> chosen_entries(const CaseRequest& request, const TuningFile* winners, bool tunes) {
  std::vector<Entry> entries =
      request.experiment.empty() ? from_fixtures(request) : from_experiment(request, winners, tunes);
  if (entries.empty()) {
    const bool may_be_reduced =
        request.setup.device.is_gpu && request.filter.find("size:") != std::string::npos;
    throw Refusal(fmt::format(
        "--benchmark_filter={} matches no case. --benchmark_list_tests names them{}", request.filter,
        may_be_reduced ? ". A slow or small GPU gets smaller sizes, unless --size gives one" : ""));
  }
  return entries;
}

void require_inputs_kept(const CaseRequest& request, const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& out : request.outputs) {
    if (out.empty() || is_stream(out)) continue;
    for (const std::filesystem::path& in : inputs) {
      if (!in.empty() && is_same_file(in, out))
        throw Refusal(fmt::format("the output would overwrite {}, which this run reads", in.string()));
    }
  }
}

void choose_setup(CaseRequest& request) {
  DeviceInfo& device = request.setup.device = describe_device(request.device);
  request.setup.gpu_kernels = request.kernels.empty() ? !device.is_cpu : request.kernels == "gpu";
  const bool only_lists = request.list_cases && (request.size_for || !request.experiment.empty());
  if (device.is_gpu && !only_lists) device.gauge = gauge_of(device, request.device, request.limits);
  if (!names_full_sizes_alone(request)) return;
  fmt::print(stderr,
             "clwhy: the filter needs --size_for=full, at which a launch can take long on this GPU\n");
  request.size_for = Speed{};
}

Setup sized_setup(const CaseRequest& request) {
  Setup setup = request.setup;
  if (setup.device.is_gpu && request.size_for) setup.device.gauge.speed = *request.size_for;
  return setup;
}

std::vector<const Case*> cases_with_kernels(const std::vector<Entry>& entries, const std::string& purpose) {
  std::vector<const Case*> cases;
  std::set<std::string> seen;
  for (const Entry& entry : entries) {
    for (const Case* variant : entry.cases()) {
      if (!default_launches(*variant).empty() && seen.insert(variant->name.text()).second)
        cases.push_back(variant);
    }
  }
  if (cases.empty()) throw Refusal("none of the chosen cases has a kernel for " + purpose);
  return cases;
}

int list_entries(const std::vector<Entry>& entries) {
  std::string text;
  for (const Entry& entry : entries) text += entry.name().text() + kNameSuffix + "\n";
  say(text);
  return 0;
}

}  // namespace clwhy
