#include "cli/library_flags.hpp"

#include <benchmark/benchmark.h>

#include <charconv>
#include <cmath>

#include "cli/word_flag.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

template <class State>
constexpr bool kTakesTimeSuffix = requires(State state) {
  state.SkipWithMessage("");
};  // both came with 1.8

std::string min_time_flag(const std::string& text, Options& options) {
  double amount = options.cases.setup.quick ? 0.005 : 0.05;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  const std::string unit(stop, text.data() + text.size());
  const bool is_count = kTakesTimeSuffix<benchmark::State> && unit == "x";
  const bool is_valid =
      error == std::errc{} && amount > 0 && amount <= 1e9 && (unit.empty() || unit == "s" || is_count);
  if (!text.empty() && !is_valid)
    throw Refusal("--benchmark_min_time=" + text + " is not a number of seconds above 0");
  if (is_count) return fmt::format("--benchmark_min_time={:.0f}x", std::ceil(amount));
  options.timing.min_seconds = amount;
  return fmt::format("--benchmark_min_time={}{}", amount, kTakesTimeSuffix<benchmark::State> ? "s" : "");
}

}  // namespace

void add_library_flags(CLI::App& app, Options& options, LibraryFlags& flags) {
  const std::map<std::string, Format> formats{
      {"console", Format::console}, {"json", Format::json}, {"csv", Format::csv}};
  for (CLI::Option* option :
       {app.add_option(
            "--benchmark_filter", options.cases.filter,
            "run the cases whose names match this regular expression; with a leading -, run the others"),
        app.add_flag("--benchmark_list_tests", options.cases.list_cases, "list the chosen cases and exit"),
        app.add_option("--benchmark_repetitions", options.timing.repetitions, "run each case this many times")
            ->check(CLI::Range(1, 100000)),
        app.add_flag("--benchmark_enable_random_interleaving", flags.interleave,
                     "run the repetitions of all cases in random order"),
        app.add_option("--benchmark_min_time", flags.min_time,
                       "time each case for about this many seconds (default: 0.05, or 0.005 with --quick)"),
        app.add_option("--benchmark_time_unit", flags.time_unit,
                       "the unit of times (default: us in files, and a unit for each row in the table)")
            ->check(CLI::IsMember({"ns", "us", "ms", "s"})),
        add_word(app, "--benchmark_format", options.timing.format, formats,
                 "the format of the results on stdout (default: console)"),
        app.add_option("--benchmark_out", options.timing.out, "also write the results to this file"),
        add_word(app, "--benchmark_out_format", options.timing.out_format, formats,
                 "the format of the --benchmark_out file (default: json)")}) {
    std::string variable = option->get_lnames().front();
    std::ranges::transform(variable, variable.begin(),
                           [](unsigned char letter) { return std::toupper(letter); });
    option->envname(variable)->group("Google Benchmark's options (those not listed work too)");
  }
}

void initialise_library(Options& options, const LibraryFlags& flags, std::vector<std::string> others) {
  // The library keeps a pointer to the first. Filtering and the output file are done before it sees them.
  static std::vector<std::string> words;
  options.timing.has_time_unit = !flags.time_unit.empty();
  words = {"clwhy",
           "--benchmark_filter=.",
           "--benchmark_out=/dev/null",
           min_time_flag(flags.min_time, options),
           "--benchmark_time_unit=" + (options.timing.has_time_unit ? flags.time_unit : "us"),
           fmt::format("--benchmark_repetitions={}", options.timing.repetitions),
           fmt::format("--benchmark_enable_random_interleaving={}", flags.interleave)};
  words.insert(words.end(), others.begin(), others.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  int count = static_cast<int>(words.size());
  benchmark::Initialize(&count, pointers.data());
  if (count > 1)
    throw Refusal(fmt::format("unknown flag, or a value that it does not take: {}. See --help", pointers[1]));
}

}  // namespace clwhy
