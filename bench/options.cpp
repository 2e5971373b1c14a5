#include "options.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "harness/error.hpp"
#include "harness/files.hpp"
#include "harness/programs.hpp"
#include "output/version.hpp"

namespace clwhy {
namespace {

// Kernels index a side with an int, with room to round it up to whole groups.
constexpr std::size_t kLongestSide = std::size_t{1} << 30U;
constexpr std::size_t kLargestFilter = 31;
constexpr std::size_t kLargestRadius = 64;
constexpr std::size_t kLargestN = 5;
constexpr std::size_t kLargestM = 128;

// Whole numbers with a separator between them; nothing if the text is anything else or one is out of range.
std::vector<std::size_t> numbers(const std::string& text, char separator, std::size_t least,
                                 std::size_t most) {
  std::vector<std::size_t> values;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data();; ++next) {
    const auto [stop, error] = std::from_chars(next, end, values.emplace_back());
    if (error != std::errc{} || values.back() < least || values.back() > most) return {};
    if (stop == end) return values;
    if (std::tolower(static_cast<unsigned char>(*stop)) != separator) return {};
    next = stop;
  }
}

std::optional<Size> parse_size(const std::string& text) {
  const auto sides = numbers(text, 'x', 1, kLongestSide);
  return sides.size() == 1 || sides.size() == 2 ? std::optional(Size{sides.front(), sides.back()})
                                                : std::nullopt;
}

std::optional<Size> parse_group(const std::string& text) {
  const auto sides = numbers(text, 'x', 1, kLongestSide);
  return sides.size() == 2 ? std::optional(Size{sides[0], sides[1]}) : std::nullopt;
}

std::optional<std::size_t> parse_filter_size(const std::string& text) {
  const auto side = numbers(text, 'x', 3, kLargestFilter);
  return side.size() == 1 && side[0] % 2 == 1 ? std::optional(side[0]) : std::nullopt;
}

std::optional<Extents> parse_radius(const std::string& text) {
  const auto reach = numbers(text, ',', 0, kLargestRadius);
  if (reach.size() == 4) return Extents{reach[0], reach[1], reach[2], reach[3]};
  return reach.size() == 1 && reach[0] > 0 ? std::optional(Extents::all(reach[0])) : std::nullopt;
}

std::optional<TensorShape> parse_tensor(const std::string& text) {
  const auto shape = numbers(text, 'x', 1, kLargestM);
  const bool is_valid = shape.size() == 2 && shape[0] >= 2 && shape[0] <= kLargestN;
  return is_valid ? std::optional(TensorShape{shape[0], shape[1]}) : std::nullopt;
}

std::optional<std::size_t> parse_batch(const std::string& text) {
  const auto count = numbers(text, 'x', 1, kLongestSide);
  return count.size() == 1 ? std::optional(count[0]) : std::nullopt;
}

// `rule` is both the help text and what a refusal says was expected.
template <class T>
void add_parsed(CLI::App& app, const std::string& flag, const char* shape, std::optional<T>& value,
                std::optional<T> (*parse)(const std::string&), const std::string& rule) {
  const auto store = [=, &value](const std::string& text) {
    value = parse(text);
    if (!value) throw Refusal(fmt::format("{}={} is not valid. Expected {}: {}", flag, text, shape, rule));
  };
  app.add_option_function<std::string>(flag, store, rule)->type_name(shape);
}

template <class T>
CLI::Option* add_word(CLI::App& app, const std::string& flag, T& value, const std::map<std::string, T>& words,
                      const std::string& help) {
  const auto store = [=, &value](const std::string& word) { value = words.at(word); };
  return app.add_option_function<std::string>(flag, store, help)->check(CLI::IsMember(words))->type_name("");
}

void add_seconds(CLI::App& app, const std::string& flag, double& value, const std::string& help) {
  const auto store = [&value, flag](double seconds) {
    if (std::isnan(seconds)) throw Refusal(flag + " is not a number of seconds");  // it passes any range
    value = seconds;
  };
  app.add_option_function<double>(flag, store, fmt::format("{} (default: {})", help, value))
      ->check(CLI::Range(1e-3, 1e6).description(""))
      ->type_name("SECONDS");
}

void add_own_flags(CLI::App& app, Options& options) {
  Settings& settings = options.settings;
  app.add_flag("--list_devices", options.list_devices, "list the OpenCL devices and exit");
  app.add_option("--device", options.device,
                 "an index, part of a name, gpu or cpu (default: the best GPU, else a CPU)");
  add_parsed(app, "--size", "WxH or N", settings.size, parse_size,
             "the problem's size, each side from 1 to 2^30");
  add_parsed(app, "--group", "XxY", settings.group, parse_group,
             "the work-group's shape, such as 16x16 or 256x1");
  add_parsed(app, "--filter_size", "N", settings.filter_size, parse_filter_size,
             fmt::format("a convolution's side, odd, from 3 to {}", kLargestFilter));
  add_parsed(
      app, "--radius", "R or L,R,U,D", settings.radius, parse_radius,
      fmt::format("a box's radius from 1 to {0}, or its reach on each side from 0 to {0}", kLargestRadius));
  add_parsed(app, "--tensor", "NxM", settings.tensor, parse_tensor,
             fmt::format("a candidate's shape, N from 2 to {} and M from 1 to {}", kLargestN, kLargestM));
  add_parsed(app, "--batch", "N", settings.batch, parse_batch, "the number of candidates, from 1 to 2^30");
  add_word(app, "--cache", options.cold, {{"warm", false}, {"cold", true}},
           "cold flushes the caches before every sample");
  app.add_flag("--quick", settings.quick, "small sizes and short runs");
  add_word(app, "--kernels", options.kernels, {{"gpu", "gpu"}, {"cpu", "cpu"}},
           "which to run where a variant has two (default: the device's kind)");
  app.add_option("--kernel_dir", options.session.kernel_dir,
                 "read kernels from this copy of kernels/, with no rebuild")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--tune", options.session.tune,
               "search the parameters of the chosen cases and save the winners");
  add_seconds(app, "--tune_budget", options.session.tune_seconds, "how long to search for each case");
  options.session.tuning_file = user_folder("XDG_CONFIG_HOME", ".config") / "tuning.json";
  app.add_option("--tuning_file", options.session.tuning_file,
                 "where winners are kept (default: ~/.config/clwhy/tuning.json)");
  add_seconds(app, "--launch_timeout", options.limits.launch_seconds, "end the run if a launch takes longer");
  add_seconds(app, "--case_timeout", options.limits.case_seconds, "end the run if a case takes longer");
}

// After the other flags, because these rule some of them out.
void add_modes(CLI::App& app, Options& options) {
  CLI::Option* experiment = app.add_option("--experiment", options.experiment,
                                           "run your own kernels in place of the built-in fixtures")
                                ->type_name("FILE.toml");
  for (const char* flag : {"--size", "--group", "--filter_size", "--radius", "--tensor", "--batch"}) {
    experiment->excludes(flag);
  }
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
  const auto add_model = [&](const char* flag, std::size_t& value, const char* help) {
    app.add_option(flag, value, fmt::format("{} (default: {})", help, value))
        ->check(CLI::IsMember({4, 8, 16, 32, 64, 128}))
        ->type_name("")
        ->needs(explain);
  };
  add_model("--warp_width", options.model.warp, "the model's lanes in a warp");
  add_model("--sector_size", options.model.sector, "the model's bytes in a sector of global memory");
  add_model("--bank_count", options.model.banks, "the model's banks of local memory, 4 bytes each");
}

// Left to the library, a mistake in any of these ends with exit code 0, or truncates the output file.
struct LibraryFlags {
  std::string min_time;
  std::string time_unit = "us";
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
        app.add_option("--benchmark_time_unit", flags.time_unit, "(default: us)")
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
  double amount = options.settings.quick ? 0.005 : 0.05;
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
  words = {"clwhy",
           "--benchmark_filter=.",
           "--benchmark_out=/dev/null",
           min_time_flag(flags.min_time, options),
           "--benchmark_time_unit=" + flags.time_unit,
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

void require_inputs_kept(const Options& options) {
  for (const std::filesystem::path& out : {options.out, options.explain_out}) {
    if (out.empty() || is_stream(out)) continue;
    for (const std::filesystem::path& in : {options.experiment, options.session.tuning_file}) {
      if (!in.empty() && weakly_canonical(absolute(in)) == weakly_canonical(absolute(out)))
        throw Refusal(fmt::format("the output would overwrite {}, which this run reads", in.string()));
    }
  }
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  LibraryFlags flags;
  CLI::App app("Measures why OpenCL kernels are slow on this device, and how fast they can be.");
  app.allow_extras()->option_defaults()->take_last();
  app.get_formatter()->column_width(36);
  app.set_version_flag("--version", fmt::format("clwhy {} ({})", kVersion, kCommit));
  add_own_flags(app, options);
  add_library_flags(app, options, flags);
  add_modes(app, options);
  add_explain_flags(app, options);
  options.arguments.assign(argv + 1, argv + argc);

  // Scripts pass an empty filter to mean every case; any other empty value would swallow the next flag.
  std::vector<std::string> words(std::reverse_iterator(argv + argc), std::reverse_iterator(argv + 1));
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
  require_kernels_in(options.session.kernel_dir);
  require_inputs_kept(options);
  initialise_library(options, flags, app.remaining());
  return options;
}

}  // namespace clwhy
