#include "cli/options.hpp"

#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "describe/suite.hpp"
#include "diagnose/explain/widths.hpp"
#include "output/version.hpp"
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
  return std::isdigit(text.back()) != 0 && flag.accepts(value) ? std::optional(value) : std::nullopt;
}

CLI::Option* add_sizing(CLI::App& app, const Flag& flag, const std::function<void(const FlagValue&)>& store) {
  const auto parse = [flag, store](const std::string& text) {
    const std::optional<FlagValue> value = text.empty() ? std::nullopt : value_of(flag, text);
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
                  .rule = "the problem's size, each side from 1 to 2^30",
                  .accepts = [](const FlagValue& sides) { return sides.size() <= 2; }};
  const Flag group{.name = "group",
                   .shape = "XxY",
                   .rule = "the work-group's shape, such as 16x16 or 256x1",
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

template <class T>
CLI::Option* add_word(CLI::App& app, const std::string& flag, T& value, const std::map<std::string, T>& words,
                      const std::string& help) {
  const auto store = [=, &value](const std::string& word) { value = words.at(word); };
  return app.add_option_function<std::string>(flag, store, help)->check(CLI::IsMember(words))->type_name("");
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

void add_own_flags(CLI::App& app, Options& options) {
  Setup& setup = options.setup;
  app.add_flag("--list_devices", options.list_devices, "list the OpenCL devices and exit");
  app.add_option("--device", options.device,
                 "an index, part of a name, gpu or cpu (default: the best GPU, else a CPU)");
  add_word(app, "--cache", options.cold, {{"warm", false}, {"cold", true}},
           "cold flushes the caches before every sample");
  app.add_flag("--quick", setup.quick, "small sizes and short runs");
  add_word(app, "--kernels", options.kernels, {{"gpu", "gpu"}, {"cpu", "cpu"}},
           "which to run where a variant has two (default: the device's kind)");
  app.add_option("--kernel_dir", options.kernel_dir,
                 "read kernels from this copy of kernels/, with no rebuild")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--tune", options.tuning.tune,
               "search the parameters of the chosen cases and save the winners");
  add_seconds(app, "--tune_budget", options.tuning.seconds, "how long to search for each case");
  options.tuning.file = user_folder("XDG_CONFIG_HOME", ".config") / "tuning.json";
  app.add_option("--tuning_file", options.tuning.file,
                 "where winners are kept (default: ~/.config/clwhy/tuning.json)");
  add_seconds(app, "--launch_timeout", options.limits.launch_seconds,
              "fail a case if one launch takes longer");
  add_seconds(app, "--case_timeout", options.limits.case_seconds, "fail a case that takes longer");
}

// After the other flags, because these rule some of them out.
void add_modes(CLI::App& app, Options& options) {
  CLI::Option* experiment = app.add_option("--experiment", options.experiment,
                                           "run your own kernels in place of the built-in fixtures")
                                ->type_name("FILE.toml");
  for (CLI::Option* flag : add_sizing_flags(app, options.setup)) experiment->excludes(flag);
  app.add_option("--set", options.settings,
                 "give a parameter or define of the experiment another value, or a list")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false)
      ->take_all();
  app.add_flag("--time_wrong", options.time_wrong,
               "time a kernel that fails verification too, marked as wrong");
  CLI::Option* check = app.add_flag("--check", options.check,
                                    "look for races and bad accesses under Oclgrind, and time nothing");
  for (const char* flag : {"--tune", "--benchmark_out", "--benchmark_format"}) check->excludes(flag);
}

void add_explain_flags(CLI::App& app, Options& options) {
  CLI::Option* explain = app.add_flag("--explain", options.explain,
                                      "count what each source line would cost a GPU, and time nothing");
  for (const char* flag : {"--check", "--tune", "--benchmark_out", "--benchmark_format"})
    explain->excludes(flag);
  app.add_option("--explain_out", options.explain_out, "also write the counts to this file, as JSON")
      ->type_name("FILE")
      ->needs(explain);
  app.add_option("--explain_device", options.explain_device,
                 "model the device of this file, from --describe_out or --benchmark_out")
      ->type_name("FILE")
      ->needs(explain);
  for (const Width& width : kWidths) {
    const auto store = [&options, name = width.flag](std::size_t value) {
      options.model_flags[name] = value;
    };
    app.add_option_function<std::size_t>(std::string("--") + width.flag, store,
                                         fmt::format("{} (default: {})", width.help, Model().*width.value))
        ->check(CLI::IsMember(kPossibleWidths))
        ->type_name("")
        ->needs(explain);
  }
}

void add_why_flags(CLI::App& app, Options& options) {
  CLI::Option* why = app.add_flag("--why", options.why,
                                  "measure which lines make a kernel slow, and what fixing each gains");
  for (const char* flag :
       {"--check", "--explain", "--tune", "--cache", "--benchmark_out", "--benchmark_format"})
    why->excludes(flag);
  app.add_option("--why_out", options.why_out, "also write the findings to this file, as JSON")
      ->type_name("FILE")
      ->needs(why);
  app.add_option("--why_patch", options.why_patch,
                 "write the best verified fixes to this file, as a unified diff")
      ->type_name("FILE")
      ->needs(why);
  add_seconds(app, "--why_budget", options.why_budget,
              "how long the whole run may take (default: 110 for each case)")
      ->needs(why);
}

// Both write experiments, and so take none of the flags that choose or time cases.
void add_writing_flags(CLI::App& app, Options& options) {
  CaptureOptions& settings = options.capture;
  CLI::Option* init =
      app.add_option("--init", options.init, "write a first experiment for the kernels in this file")
          ->type_name("FILE.cl");
  CLI::Option* capture =
      app.add_option("--capture", settings.folder,
                     "profile the program after --, and write experiments for its hottest kernels")
          ->type_name("DIR");
  app.add_option("--capture_filter", settings.filter,
                 "write experiments for the kernels whose names this finds")
      ->type_name("REGEX")
      ->needs(capture);
  app.add_option("--capture_limit", settings.limit_mib,
                 fmt::format("the most data to save for one launch (default: {})", settings.limit_mib))
      ->type_name("MIB")
      ->check(CLI::Range(1, 1 << 20).description(""))
      ->needs(capture);
  for (const char* flag :
       {"--experiment", "--check", "--explain", "--tune", "--size", "--group", "--list_devices",
        "--benchmark_filter", "--benchmark_list_tests", "--benchmark_out", "--benchmark_format"}) {
    init->excludes(flag);
    capture->excludes(flag);
  }
  init->excludes(capture)->excludes("--why");
}

// It chooses its own cases and sizes.
void add_describe_flags(CLI::App& app, Options& options) {
  CLI::Option* describe =
      app.add_flag("--describe", options.describe, "measure the device's SIMD width, banks and caches");
  app.add_option("--describe_out", options.describe_out, "also write them to this file, as JSON")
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
  if (!options.settings.empty() && options.experiment.empty() && options.init.empty())
    throw Refusal("--set requires --experiment or --init");
  if (!options.why_patch.empty() && options.experiment.empty() && !captures)
    throw Refusal("--why_patch requires --experiment or --capture");
  if (captures && options.capture.command.empty())
    throw Refusal("--capture needs a program, after two dashes: --capture=DIR -- COMMAND ARGS");
  if (!captures && !options.capture.command.empty())
    throw Refusal("a command after -- requires --capture=DIR");
}

// Left to the library, a mistake in any of these ends with exit code 0, or truncates the output file.
struct LibraryFlags {
  std::string min_time;
  std::string time_unit;
};

void add_library_flags(CLI::App& app, Options& options, LibraryFlags& flags) {
  const std::map<std::string, Format> formats{
      {"console", Format::console}, {"json", Format::json}, {"csv", Format::csv}};
  for (CLI::Option* option :
       {app.add_option("--benchmark_filter", options.filter,
                       "run the cases that this regular expression finds; a leading - inverts it"),
        app.add_flag("--benchmark_list_tests", options.list_cases, "list the chosen cases and exit"),
        app.add_option("--benchmark_repetitions", options.repetitions, "run each case this often")
            ->check(CLI::Range(1, 100000)),
        app.add_flag("--benchmark_enable_random_interleaving", options.interleave,
                     "shuffle the repetitions of all cases"),
        app.add_option("--benchmark_min_time", flags.min_time,
                       "seconds to time each case for (default: 0.05)"),
        app.add_option("--benchmark_time_unit", flags.time_unit,
                       "(default: us in files, and the best fit in the table)")
            ->check(CLI::IsMember({"ns", "us", "ms", "s"})),
        add_word(app, "--benchmark_format", options.format, formats, "the format of stdout"),
        app.add_option("--benchmark_out", options.out, "also write the results to this file"),
        add_word(app, "--benchmark_out_format", options.out_format, formats,
                 "that file's format (default: json)")}) {
    std::string variable = option->get_lnames().front();
    std::ranges::transform(variable, variable.begin(),
                           [](unsigned char letter) { return std::toupper(letter); });
    option->envname(variable)->group("Google Benchmark's options (its others work too)");
  }
}

template <class State>
constexpr bool kTakesTimeSuffix = requires(State state) {
  state.SkipWithMessage("");
};  // both came with 1.8

std::string min_time_flag(const std::string& text, Options& options) {
  double amount = options.setup.quick ? 0.005 : 0.05;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  const std::string unit(stop, text.data() + text.size());
  const bool is_count = kTakesTimeSuffix<benchmark::State> && unit == "x";
  const bool is_valid =
      error == std::errc{} && amount > 0 && amount <= 1e9 && (unit.empty() || unit == "s" || is_count);
  if (!text.empty() && !is_valid)
    throw Refusal("--benchmark_min_time=" + text + " is not a number of seconds above 0");
  if (is_count) return fmt::format("--benchmark_min_time={:.0f}x", std::ceil(amount));
  options.min_seconds = amount;
  return fmt::format("--benchmark_min_time={}{}", amount, kTakesTimeSuffix<benchmark::State> ? "s" : "");
}

void initialise_library(Options& options, const LibraryFlags& flags, std::vector<std::string> others) {
  // The library keeps a pointer to the first. Filtering and the output file are done before it sees them.
  static std::vector<std::string> words;
  options.has_time_unit = !flags.time_unit.empty();
  words = {"clwhy",
           "--benchmark_filter=.",
           "--benchmark_out=/dev/null",
           min_time_flag(flags.min_time, options),
           "--benchmark_time_unit=" + (options.has_time_unit ? flags.time_unit : "us"),
           fmt::format("--benchmark_repetitions={}", options.repetitions),
           fmt::format("--benchmark_enable_random_interleaving={}", options.interleave)};
  words.insert(words.end(), others.begin(), others.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  int count = static_cast<int>(words.size());
  benchmark::Initialize(&count, pointers.data());
  if (count > 1)
    throw Refusal(fmt::format("unknown flag, or a value that it does not take: {}. See --help", pointers[1]));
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
  std::vector inputs{options.experiment, options.tuning.file, options.explain_device};
  if (options.kernel_dir.empty()) return inputs;
  for (const auto& file : embedded_kernels()) inputs.push_back(options.kernel_dir / file.first);
  return inputs;
}

}  // namespace

void require_inputs_kept(const Options& options, const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& out :
       {options.out, options.explain_out, options.why_out, options.why_patch, options.describe_out}) {
    if (out.empty() || is_stream(out)) continue;
    for (const std::filesystem::path& in : inputs) {
      if (!in.empty() && is_same_file(in, out))
        throw Refusal(fmt::format("the output would overwrite {}, which this run reads", in.string()));
    }
  }
}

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
  char** const dashes = std::find(argv + 1, argv + argc, std::string("--"));
  options.arguments.assign(argv + 1, dashes);
  options.capture.command.assign(std::min(dashes + 1, argv + argc), argv + argc);

  // Scripts pass an empty filter to mean every case; any other empty value would swallow the next flag.
  std::vector<std::string> words(options.arguments.rbegin(), options.arguments.rend());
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
  require_kernels_in(options.kernel_dir);
  require_inputs_kept(options, named_inputs(options));
  initialise_library(options, flags, app.remaining());
  return options;
}

}  // namespace clwhy
