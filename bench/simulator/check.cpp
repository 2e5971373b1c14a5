#include "simulator/check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <regex>
#include <set>

#include "experiment/preflight.hpp"
#include "harness/error.hpp"
#include "harness/search.hpp"
#include "selection.hpp"
#include "simulator/finding.hpp"
#include "simulator/simulator.hpp"

namespace clwhy {
namespace {

// Looking for races takes about 50 bytes for each byte of a buffer.
constexpr double kMostWorkItems = 262144;
constexpr double kMostMiB = 32;

// Uninitialised values are tracked only in unoptimised code, where a plain `inline` function has no body
// unless it is given the older meaning. Inlining turns `restrict` into a call that Oclgrind does not know.
const std::vector<std::string> kOclgrindFlags{
    "--data-races", "--build-options",
    "-cl-opt-disable -fgnu89-inline -Drestrict= -D__restrict= -D__restrict__="};

Options at_small_sizes(Options options) {
  Settings& settings = options.settings;
  settings.quick = true;
  settings.size = settings.size.value_or(Size{37, 35});
  settings.filter_size = settings.filter_size.value_or(3);
  settings.radius = settings.radius.value_or(Extents::all(3));
  settings.tensor = settings.tensor.value_or(TensorShape{2, 7});
  settings.batch = settings.batch.value_or(19);
  // A name copied from a real run still finds its case.
  options.filter = std::regex_replace(options.filter, std::regex("(size|batch):[0-9x]+"), "$1:[0-9x]+");
  return options;
}

double work_items(const Launch& launch) {
  return std::reduce(launch.global.begin(), launch.global.end(), 1.0, std::multiplies<double>());
}

// Some effects work long on each element. Where a case's groups are plain rows and its name gives neither
// size nor group, a few short rows run the same code.
void shorten_rows(std::vector<Entry>& entries, Settings settings) {
  settings.size = Size{13, 11};
  settings.group = Size{32, 1};
  std::map<std::string, Case> shorter;
  for (const Entry& entry : describe_fixtures(settings)) {
    for (const Case* variant : entry.cases()) shorter.emplace(variant->name, *variant);
  }
  const auto shorten = [&](Case& variant) {
    const auto other = shorter.find(variant.name);
    if (other == shorter.end() || variant.launches.size() != 1 ||
        variant.name.find("batch:") != std::string::npos)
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

// Oclgrind 21.10 mistracks what is initialised in wide vectors, and in the second result of a maths function.
bool defeats_tracking(const Case& variant, const Programs& programs) {
  static const std::regex untrackable(R"((char|short|int|long|half|float|double|vload|vstore)(8|16)\b)"
                                      R"(|\b(sincos|fract|frexp|modf|remquo|lgamma_r)\s*\()");
  return std::ranges::any_of(default_launches(variant), [&](const Launch& launch) {
    std::string text = programs.source_of(launch) + launch.user.value_or(UserCode{}).options;
    for (const Define& define : launch.defines) text += " " + define.text;
    return std::regex_search(text, untrackable);
  });
}

// Oclgrind reads its settings whenever a context is made.
Device tracking_uninitialised(const FoundDevice& found, bool tracks) {
  setenv("OCLGRIND_UNINITIALIZED", tracks ? "1" : "0", 1);
  return Device(found);
}

void require_small(const Case& variant, const Options& options) {
  const std::string advice = options.experiment.empty() ? "Choose a smaller --size or --batch"
                                                        : "Give smaller values in the [check] table of " +
                                                              options.experiment.string();
  const auto require = [&](double amount, double most, const char* unit) {
    if (amount <= most) return;
    throw Refusal(fmt::format("{} has {:.0f} {}, and --check takes up to {}. {}", variant.name,
                              std::ceil(amount), unit, most, advice));
  };
  for (const Launch& launch : default_launches(variant))
    require(work_items(launch), kMostWorkItems, "work-items in a launch");
  require(total_bytes(all_buffers(*variant.problem, variant)) / kMiB, kMostMiB, "MiB of buffers");
}

// Tells a variant's GPU kernel from its CPU kernel, which go by one name.
std::string identity(const Case& variant) {
  std::string text = variant.name;
  for (const Launch& launch : default_launches(variant)) {
    text += " " + launch.file + " " + launch.kernel;
    for (const Define& define : launch.defines) text += " " + define.name + "=" + define.text;
  }
  return text;
}

std::string source_text(const SourceLine& at, const Case& variant, const Programs& programs) {
  for (Launch launch : default_launches(variant)) {
    if (launch.user && std::filesystem::exists(std::filesystem::path(launch.user->folder) / at.file)) {
      launch.file = at.file;  // it can be a header
    }
    if (launch.file != at.file) continue;
    std::istringstream lines(programs.source_of(launch));
    std::string line;
    for (std::size_t number = 0; number < at.line; ++number) std::getline(lines, line);
    return fmt::format("    {:>5} | {}\n", at.line, line.substr(0, line.find('\r')));
  }
  return "";
}

struct Tally {
  std::size_t clean = 0;
  std::size_t faulty = 0;
  std::size_t skipped = 0;
};

void check_case(const Case& variant, const std::string& title, Session& session, Tally& tally) {
  watchdog::set_activity("checking " + variant.name);
  const watchdog::Deadline deadline(watchdog::Scope::whole_case);
  std::set<std::string> faults;
  const auto is_new = [&](const std::string& fault) {
    if (faults.empty()) say("FAULTY   " + title + "\n");
    return faults.insert(fault).second;
  };
  const SimulatorLog log([&](const std::string& message) {
    const Finding finding = parse_finding(message);
    if (!is_new(finding.headline())) return;
    say("    " + finding.headline() + (finding.example.empty() ? "" : ", first at " + finding.example) +
        "\n");
    for (const SourceLine& at : finding.lines) say(source_text(at, variant, session.programs()));
  });
  try {
    session.start({&variant});
  } catch (const Unsupported& reason) {
    if (faults.empty()) {
      ++tally.skipped;
      return say(fmt::format("skipped  {}: {}\n", title, reason.what()));
    }
  } catch (const Failure& failure) {
    if (is_new(failure.what())) say(fmt::format("    {}\n", failure.what()));
  }
  ++(faults.empty() ? tally.clean : tally.faulty);
  if (faults.empty())
    say("clean    " + title + (variant.problem->unverified ? " (output unverified)\n" : "\n"));
}

}  // namespace

bool check(Options options) {
  const FoundDevice found = enter_simulator(options, "--check", kOclgrindFlags);
  const bool is_built_in = options.experiment.empty();
  const bool is_sized_by_user = !is_built_in || options.settings.size || options.settings.batch;
  const bool shortens = !is_sized_by_user && !options.settings.group;
  if (is_built_in) options = at_small_sizes(options);
  options.settings.device = found.info;
  options.settings.gpu_kernels = options.kernels != "cpu";
  options.session.tuning_file.clear();
  const auto choose = [&] {
    std::vector<Entry> entries = chosen_entries(options);
    if (shortens) shorten_rows(entries, options.settings);
    return entries;
  };
  std::vector<std::vector<Entry>> passes{choose()};
  if (options.list_cases) {
    list_entries(passes.front());
    return true;
  }
  if (is_built_in && options.kernels.empty()) {
    options.settings.gpu_kernels = false;
    passes.push_back(choose());
  }
  for (const Entry& entry : passes.front()) {
    if (is_sized_by_user) require_small(*entry.cases().back(), options);
  }

  const Device device = tracking_uninitialised(found, true);
  const Device untracked_device = tracking_uninitialised(found, false);
  watchdog::start(options.limits);
  Tally tally;
  std::set<std::string> seen;
  for (const std::vector<Entry>& entries : passes) {
    Session session(device, options.session);
    Session untracked(untracked_device, options.session);
    require_launchable(entries, session.programs());
    for (const Entry& entry : entries) {
      for (const Case* variant : entry.cases()) {
        if (variant->peer.start || !seen.insert(identity(*variant)).second) continue;
        const bool is_untracked = defeats_tracking(*variant, session.programs());
        const std::string title =
            variant->name + (&entries == &passes.front() ? "" : " (CPU kernel)") +
            (is_untracked ? " (Oclgrind cannot check it for uninitialised values)" : "");
        check_case(*variant, title, is_untracked ? untracked : session, tally);
      }
    }
  }
  say(fmt::format("\nUnder Oclgrind: {} clean, {} faulty, {} skipped\n", tally.clean, tally.faulty,
                  tally.skipped));
  if (tally.clean + tally.faulty == 0)
    throw Refusal("none of the chosen cases has a kernel that Oclgrind can run");
  return tally.faulty == 0;
}

}  // namespace clwhy
