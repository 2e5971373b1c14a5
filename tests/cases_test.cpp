// Walks every registered case against its reference.
#include <random>
#include <set>

#include "harness/search.hpp"
#include "support.hpp"

namespace clwhy {
namespace {

struct Scenario {
  std::string name;
  Settings settings;
};

std::vector<Scenario> with_both_kernels(const std::vector<Scenario>& scenarios) {
  std::vector<Scenario> both;
  for (const bool gpu : {true, false}) {
    for (Scenario scenario : scenarios) {
      scenario.name += gpu ? "_gpu" : "_cpu";
      scenario.settings.gpu_kernels = gpu;
      scenario.settings.quick = true;
      both.push_back(scenario);
    }
  }
  return both;
}

std::vector<Scenario> awkward_scenarios() {
  std::mt19937 random(2024);  // NOLINT(cert-msc51-cpp)
  const auto up_to = [&](std::size_t most) { return 1 + random() % most; };
  return with_both_kernels({
      {"quick_defaults", {}},
      {"one", {.size = Size{1, 1}, .batch = 1}},
      {"one_column", {.size = Size{1, 257}, .batch = 2}},
      {"one_row", {.size = Size{257, 1}, .batch = 3}},
      {"primes", {.size = Size{211, 149}, .batch = 131}},
      {"one_off_a_tile", {.size = Size{127, 129}, .batch = 63}},
      {"whole_tiles", {.size = Size{256, 128}, .batch = 64}},
      {"seeded", {.size = Size{up_to(1500), up_to(200)}, .batch = up_to(300)}},
      {"odd_everything",
       {.size = Size{83, 67},
        .group = Size{5, 3},
        .filter_size = 9,
        .radius = Extents{0, 5, 2, 1},
        .tensor = TensorShape{3, 1},
        .batch = 17}},
      {"largest",
       {.size = Size{141, 75},
        .filter_size = 31,
        .radius = Extents::all(64),
        .tensor = TensorShape{5, 128},
        .batch = 3}},
  });
}

std::vector<Entry> entries_of(Settings settings) {
  settings.device = test_device().info;
  return describe_fixtures(settings);
}

// A kernel may be skipped only for a limit of the device, and peers for want of their library or card.
void expect_right(Session& session, const Case& variant) {
  try {
    session.start({&variant});
    EXPECT_TRUE(session.record(variant).max_error.has_value()) << variant.name;
  } catch (const Unsupported& reason) {
    if (variant.peer.start || !variant.skip.empty()) return;
    EXPECT_THAT(reason.what(), testing::ContainsRegex("local memory|refuses groups")) << variant.name;
  } catch (const Failure& failure) {
    ADD_FAILURE() << variant.name << ": " << failure.what();
  }
}

class EveryCase : public testing::TestWithParam<Scenario> {};

TEST_P(EveryCase, MatchesItsReference) {
  Session session(test_device(), {.tune_seconds = 0});
  const Settings& settings = GetParam().settings;
  const bool is_simulated = test_device().info.is_simulator;
  const char* only = std::getenv("CLWHY_TEST_CASES");
  for (const Entry& entry : entries_of(settings)) {
    if (settings.size && !entry.sized_by_user && !is_simulated) continue;  // the same in every scenario
    if (only != nullptr && !entry.name().starts_with(only)) continue;
    for (const Case* variant : entry.cases()) {
      if (!is_simulated || !variant->peer.start) expect_right(session, *variant);
    }
  }
}

std::string name_of(const testing::TestParamInfo<Scenario>& info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(Awkward, EveryCase, testing::ValuesIn(awkward_scenarios()), name_of);
INSTANTIATE_TEST_SUITE_P(Simulated, EveryCase,
                         testing::ValuesIn(with_both_kernels({{"small",
                                                               {.size = Size{37, 35},
                                                                .filter_size = 3,
                                                                .radius = Extents::all(3),
                                                                .tensor = TensorShape{2, 7},
                                                                .batch = 19}}})),
                         name_of);

TEST(TuningChoices, TheFurthestFromTheDefaultsAreRightToo) {
  for (const bool gpu : {true, false}) {
    Session session(test_device(), {});
    std::set<std::string> tried;
    for (const Entry& entry :
         entries_of({.gpu_kernels = gpu, .quick = true, .size = Size{301, 283}, .batch = 77})) {
      const Case& variant = *entry.cases().back();
      if (!variant.tunable.launches) continue;
      const Case furthest = with_each_choice(variant).back();
      if (tried.insert(furthest.launches.back().file + furthest.launches.back().kernel).second)
        expect_right(session, furthest);
    }
  }
}

TEST(KernelFiles, BuildWithoutAnyDefine) {
  Programs programs(test_device(), {});
  for (const auto& file : embedded_kernels()) {
    EXPECT_THAT(
        [&] {
          programs.kernel({file.first, "nonesuch"});
        },
        throws<Failure>("has no kernel named"))
        << file.first;
  }
}

TEST(Names, FollowThePublicPattern) {
  std::set<std::string> fixtures;
  for (const Entry& entry : entries_of({})) {
    EXPECT_THAT(entry.name(),
                testing::MatchesRegex("[A-Z][A-Za-z0-9]*(/compare)?/[a-z0-9_]+(/[a-z_]+:[a-z0-9_,]+)*"));
    fixtures.insert(entry.name().substr(0, entry.name().find('/')));
    if (const auto* pair = std::get_if<Comparison>(&entry.what)) {
      EXPECT_NE(pair->control.name, pair->treatment.name);
      EXPECT_THAT(pair->change + pair->cause.on_gpu + pair->cause.on_cpu,
                  testing::Not(testing::HasSubstr("; ")));
    }
  }
  for (const std::string& one : fixtures) {
    for (const std::string& other : fixtures)
      EXPECT_TRUE(one == other || one.find(other) == std::string::npos) << one;
  }
}

}  // namespace
}  // namespace clwhy
