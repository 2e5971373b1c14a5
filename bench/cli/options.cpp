#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <cmath>

#include "capture/board.hpp"
#include "cli/library_flags.hpp"
#include "cli/word_flag.hpp"
#include "describe/suite.hpp"
#include "diagnose/explain/widths.hpp"
#include "output/version.hpp"
#include "select/selection.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace {

// Nothing if the text is not what the flag takes.
std::optional<FlagValue> value_of(const Flag& flag, const std::string& text) {
  FlagValue value;
  for (std::string part : CLI::detail::split(CLI::detail::to_lower(text), flag.separator)) {
    part.erase(0, std::min(part.find_first_not_of('0'), part.size() - 1));  // or it would be octal
    const bool is_whole = !part.empty() && std::ranges::all_of(part, ::isdigit);
    if (!is_whole || !CLI::Range(flag.least, flag.most)(part).empty()) return std::nullopt;
    value.push_back(std::stoull(part));
  }
  return !text.empty() && std::isdigit(text.back()) != 0 && flag.accepts(value) ? std::optional(value)
                                                                                : std::nullopt;
}

CLI::Option* add_sizing(CLI::App& app, const Flag& flag, const std::function<void(const FlagValue&)>& store) {
  const auto parse = [flag, store](const std::string& text) {
    const std::optional<FlagValue> value = value_of(flag, text);
    if (!value)
      throw Refusal(
          fmt::format("--{}={} is not valid. Expected {}: {}", flag.name, text, flag.shape, flag.rule));
    store(*value);
  };
  return app.add_option_function<std::string>("--" + flag.name, parse, flag.rule)->type_name(flag.shape);
}

// The flags that size the fixtures' problems and groups.
std::vector<CLI::Option*> add_sizing_flags(CLI::App& app, Setup& setup) {
  const Flag size{.name = "size",
                  .shape = "WxH or N",
                  .rule = "the problem size, with each side from 1 to 2^30",
                  .accepts = [](const FlagValue& sides) { return sides.size() <= 2; }};
  const Flag group{.name = "group",
                   .shape = "XxY",
                   .rule = "the work-group size, such as 16x16 or 256x1",
                   .accepts = [](const FlagValue& sides) { return sides.size() == 2; }};
  std::vector added{add_sizing(app, size,
                               [&](const FlagValue& sides) {
                                 setup.size = {sides.front(), sides.back()};
                               }),
                    add_sizing(app, group, [&](const FlagValue& sides) {
                      setup.group = {sides[0], sides[1]};
                    })};
  for (const Flag& flag : fixture_flags()) {
    added.push_back(add_sizing(
        app, flag, [&setup, name = flag.name](const FlagValue& value) { setup.flags[name] = value; }));
  }
  return added;
}

CLI::Option* add_seconds(CLI::App& app, const std::string& flag, double& value, const std::string& help) {
  const auto store = [&value, flag](double seconds) {
    if (std::isnan(seconds)) throw Refusal(flag + " is not a number of seconds");  // it passes any range
    value = seconds;
  };
  return app
      .add_option_function<double>(flag, store,
                                   value > 0 ? fmt::format("{} (default: {})", help, value) : help)
      ->check(CLI::Range(1e-3, 1e6).description(""))
      ->type_name("SECONDS");
}

Speed speed_of(const std::string& text) {
  if (text == "full") return {};
  const std::optional<FlagValue> value =
      value_of({.separator = ',', .accepts = [](const FlagValue& rates) { return rates.size() == 2; }}, text);
  if (!value)
    throw Refusal("--size_for=" + text +
                  " is not valid. Expected full, or whole GFLOPS and GB/s such as 100,10");
  return {.flops = 1e9 * static_cast<double>(value->front()),
          .bytes_per_second = 1e9 * static_cast<double>(value->back())};
}

void add_own_flags(CLI::App& app, Options& options) {
  Setup& setup = options.cases.setup;
  app.add_flag("--list_devices", options.lists_devices, "list the OpenCL devices and exit");
  app.add_option("--device", options.cases.device,
                 "the device to use: an index, gpu, cpu, or part of a device's or platform's name (default: "
                 "a discrete GPU, else any GPU, else a CPU)");
  add_word(app, "--cache", options.timing.cold, {{"warm", false}, {"cold", true}},
           "with cold, flush the caches before every sample (default: warm)");
  app.add_flag("--quick", setup.quick, "use small sizes and short runs, as a smoke test");
  app.add_option_function<std::string>(
         "--size_for", [&options](const std::string& text) { options.cases.size_for = speed_of(text); },
         "choose problem sizes for a GPU of this speed, where full means an H100 (default: the GPU's "
         "measured speed)")
      ->type_name("GFLOPS,GBPS or full");
  add_word(app, "--kernels", options.cases.kernels, {{"gpu", "gpu"}, {"cpu", "cpu"}},
           "which kernel to run where a variant has one for GPUs and one for CPUs (default: the one for this "
           "device)");
  app.add_option("--kernel_dir", options.cases.kernel_dir,
                 "read the built-in kernels from this copy of kernels/, so that an edit needs no rebuild")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--tune", options.tuning.tune,
               "search for the fastest parameters of the chosen cases, and save them in the tuning file");
  add_seconds(app, "--tune_budget", options.tuning.seconds, "how long --tune searches for each case");
  options.tuning.file = user_folder("XDG_CONFIG_HOME", ".config") / "tuning.json";
  app.add_option(
      "--tuning_file", options.tuning.file,
      "the file that holds tuned parameters (default: clwhy/tuning.json in $XDG_CONFIG_HOME or ~/.config)");
  add_seconds(app, "--launch_timeout", options.cases.limits.launch_seconds,
              "fail a case if one of its launches takes longer than this");
  add_seconds(app, "--case_timeout", options.cases.limits.case_seconds,
              "fail a case if its total time is longer than this");
}

// After the other flags, because these rule some of them out.
void add_modes(CLI::App& app, Options& options) {
  CLI::Option* experiment =
      app.add_option("--experiment", options.cases.experiment,
                     "run the kernels of this experiment file in place of the built-in fixtures")
          ->type_name("FILE.toml");
  for (CLI::Option* flag : add_sizing_flags(app, options.cases.setup)) experiment->excludes(flag);
  app.add_option(
         "--set", options.cases.settings,
         "set a parameter or define of the experiment to a value or a list of values; can be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false)
      ->take_all();
  app.add_flag("--time_wrong", options.time_wrong,
               "time a kernel even if it fails verification, and mark its figures as wrong");
  CLI::Option* check = app.add_flag(
      "--check", options.checks,
      "simulate the chosen cases under Oclgrind, and report races and invalid accesses by source line");
  for (const char* flag : {"--tune", "--benchmark_out", "--benchmark_format"}) check->excludes(flag);
}

void add_explain_flags(CLI::App& app, Options& options) {
  CLI::Option* explain = app.add_flag(
      "--explain", options.explains,
      "simulate the chosen cases under Oclgrind, and estimate which source lines would be slow on a GPU");
  for (const char* flag : {"--check", "--tune", "--benchmark_out", "--benchmark_format"})
    explain->excludes(flag);
  app.add_option("--explain_out", options.explain.out,
                 "also write the findings and counts to this file, as JSON")
      ->type_name("FILE")
      ->needs(explain);
  app.add_option("--explain_device", options.explain.device_file,
                 "estimate for the device in this file, which --describe_out or --benchmark_out wrote")
      ->type_name("FILE")
      ->needs(explain);
  for (const Width& width : kWidths) {
    const auto store = [&options, name = width.flag](std::size_t value) {
      options.explain.model_flags[name] = value;
    };
    app.add_option_function<std::size_t>(std::string("--") + width.flag, store,
                                         fmt::format("{} (default: {})", width.help, Model().*width.value))
        ->check(CLI::IsMember(kPossibleWidths))
        ->type_name("")
        ->needs(explain);
  }
}

void add_why_flags(CLI::App& app, Options& options) {
  CLI::Option* why = app.add_flag("--why", options.asks_why,
                                  "measure which lines make a kernel slow, and what fixing each gains");
  for (const char* flag :
       {"--check", "--explain", "--tune", "--cache", "--benchmark_out", "--benchmark_format"})
    why->excludes(flag);
  app.add_option("--why_out", options.why.out, "also write the findings to this file, as JSON")
      ->type_name("FILE")
      ->needs(why);
  app.add_option("--why_patch", options.why.patch,
                 "write the best verified fixes to this file, as a unified diff")
      ->type_name("FILE")
      ->needs(why);
  app.add_flag("--why_inexact", options.why.allows_inexact,
               "let the patch use native_ functions, relaxed math, flushed denormals and float in place of "
               "double variables, which change range and special values")
      ->needs(why);
  add_seconds(app, "--why_budget", options.why.budget_seconds,
              "how long the whole --why run may take (default: 170 for each case)")
      ->needs(why);
}

// Both write experiments, and so take none of the flags that choose or time cases.
void add_writing_flags(CLI::App& app, Options& options) {
  auto& settings = options.capture;
  CLI::Option* init =
      app.add_option("--init", options.init,
                     "draft an experiment for the kernels in this file, and write it beside the file")
          ->type_name("FILE.cl");
  CLI::Option* capture = app.add_option("--capture", settings.folder,
                                        "profile the command that follows --, and write experiments for its "
                                        "hottest kernels to this folder")
                             ->type_name("DIR");
  app.add_option("--capture_filter", settings.filter,
                 "write experiments for the kernels whose names match, in place of the hottest")
      ->type_name("REGEX")
      ->needs(capture);
  app.add_option("--capture_limit", settings.limit_mib,
                 fmt::format("the most data to save for one launch (default: {})", settings.limit_mib))
      ->type_name("MIB")
      ->check(CLI::Range(1, 1 << 20).description(""))
      ->needs(capture);
  app.add_option("--capture_trace", settings.trace,
                 fmt::format("also write the first {} events to this file, as a trace for Perfetto",
                             capture::Board::kMostTraceEvents))
      ->type_name("FILE")
      ->needs(capture);
  for (const char* flag :
       {"--experiment", "--check", "--explain", "--tune", "--size", "--group", "--list_devices",
        "--benchmark_filter", "--benchmark_list_tests", "--benchmark_out", "--benchmark_format"}) {
    init->excludes(flag);
    capture->excludes(flag);
  }
  init->excludes(capture)->excludes("--why");
}

void add_try_flags(CLI::App& app, Options& options) {
  trial::TrialRequest& settings = options.trial;
  CLI::Option* trial = app.add_option("--try", settings.folder,
                                      "run the command that follows -- with the changed kernels of the "
                                      "capture in this folder, verify them, and time it")
                           ->type_name("DIR");
  app.add_option("--try_out", settings.out, "also write the verdicts to this file, as JSON")
      ->type_name("FILE")
      ->needs(trial);
  const Flag pairs{
      .name = "try_pairs",
      .shape = "N",
      .rule =
          fmt::format("the number of pairs of timed runs, from {} to 1000, or 0 to verify only (default: {})",
                      trial::kFewestRunPairs, settings.pairs),
      .least = 0,
      .most = 1000,
      .accepts = [](const FlagValue& value) {
        return value.size() == 1 && (value[0] == 0 || value[0] >= trial::kFewestRunPairs);
      }};
  add_sizing(app, pairs, [&settings](const FlagValue& value) { settings.pairs = value[0]; })->needs(trial);
  for (const char* flag :
       {"--experiment", "--check", "--explain", "--why", "--init", "--capture", "--describe", "--tune",
        "--size", "--group", "--time_wrong", "--list_devices", "--benchmark_filter", "--benchmark_list_tests",
        "--benchmark_out", "--benchmark_format"})
    trial->excludes(flag);
}

// It chooses its own cases and sizes.
void add_describe_flags(CLI::App& app, Options& options) {
  CLI::Option* describe =
      app.add_flag("--describe", options.describes, "measure the device's SIMD width, banks and caches");
  app.add_option("--describe_out", options.describe_out,
                 "also write the device's description to this file, as JSON")
      ->type_name("FILE")
      ->needs(describe);
  for (const char* flag :
       {"--experiment", "--check", "--explain", "--why", "--init", "--capture", "--tune", "--quick",
        "--cache", "--kernels", "--size", "--group", "--list_devices", "--benchmark_filter",
        "--benchmark_list_tests", "--benchmark_out", "--benchmark_format"})
    describe->excludes(flag);
}

void require_partners(const Options& options) {
  const bool captures = !options.capture.folder.empty();
  if (!options.cases.settings.empty() && options.cases.experiment.empty() && options.init.empty())
    throw Refusal("--set requires --experiment or --init");
  if (!options.why.patch.empty() && options.cases.experiment.empty() && !captures)
    throw Refusal("--why_patch requires --experiment or --capture");
  const bool runs_program = captures || !options.trial.folder.empty();
  if (runs_program && options.program.empty())
    throw Refusal(fmt::format("{0} needs a program, after two dashes: {0}=DIR -- COMMAND ARGS",
                              captures ? "--capture" : "--try"));
  if (!runs_program && !options.program.empty())
    throw Refusal("a command after -- requires --capture=DIR or --try=DIR");
}

// A wrong folder would silently time the built-in kernels in place of the edited ones.
void require_kernels_in(const std::filesystem::path& folder) {
  const auto is_there = [&](const auto& file) { return exists(folder / file.first); };
  if (folder.empty() || std::ranges::any_of(embedded_kernels(), is_there)) return;
  throw Refusal(
      fmt::format("--kernel_dir={} holds none of the kernels. It needs the layout of kernels/, such as {}",
                  folder.string(), embedded_kernels().rbegin()->first));
}

std::vector<std::filesystem::path> named_inputs(const Options& options) {
  std::vector inputs{options.cases.experiment, options.tuning.file, options.explain.device_file};
  if (options.cases.kernel_dir.empty()) return inputs;
  for (const auto& file : embedded_kernels()) inputs.push_back(options.cases.kernel_dir / file.first);
  return inputs;
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  LibraryFlags flags;
  CLI::App app("Measures why OpenCL kernels are slow on this device, and how fast they can be.", "clwhy");
  app.allow_extras()->option_defaults()->take_last();
  app.get_formatter()->column_width(36);
  app.set_version_flag("--version", fmt::format("clwhy {} ({})", kVersion, kCommit));
  add_own_flags(app, options);
  add_library_flags(app, options, flags);
  add_modes(app, options);
  add_explain_flags(app, options);
  add_why_flags(app, options);
  add_writing_flags(app, options);
  add_describe_flags(app, options);
  add_try_flags(app, options);
  char** const dashes = std::find(argv + 1, argv + argc, std::string("--"));
  options.command_line.assign(argv + 1, dashes);
  options.program.assign(std::min(dashes + 1, argv + argc), argv + argc);

  // Scripts pass an empty filter to mean every case; any other empty value would swallow the next flag.
  std::vector<std::string> words(options.command_line.rbegin(), options.command_line.rend());
  std::erase(words, "--benchmark_filter=");
  for (const std::string& word : words) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1) throw Refusal(word + " needs a value");
  }
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw Refusal(error.what());
  }
  require_partners(options);
  require_kernels_in(options.cases.kernel_dir);
  options.cases.outputs = {options.timing.out,   options.explain.out,   options.why.out,  options.why.patch,
                           options.describe_out, options.capture.trace, options.trial.out};
  require_inputs_kept(options.cases, named_inputs(options));
  initialise_library(options, flags, app.remaining());
  return options;
}

}  // namespace clwhy
