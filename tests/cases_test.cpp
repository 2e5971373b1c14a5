// Walks every registered case against its reference.
#include <numeric>
#include <random>
#include <set>

#include "describe/choices.hpp"
#include "support.hpp"

namespace clwhy {
namespace {

struct Scenario {
  std::string name;
  Setup setup;
};

std::vector<Scenario> with_both_kernels(const std::vector<Scenario>& scenarios) {
  std::vector<Scenario> both;
  for (const bool gpu : {true, false}) {
    for (Scenario scenario : scenarios) {
      scenario.name += gpu ? "_gpu" : "_cpu";
      scenario.setup.gpu_kernels = gpu;
      scenario.setup.quick = true;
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
      {"one", {.size = Size{1, 1}, .flags = {{"batch", {1}}}}},
      {"one_column", {.size = Size{1, 257}, .flags = {{"batch", {2}}}}},
      {"one_row", {.size = Size{257, 1}, .flags = {{"batch", {3}}}}},
      {"primes", {.size = Size{211, 149}, .flags = {{"batch", {131}}}}},
      {"one_off_a_tile", {.size = Size{127, 129}, .flags = {{"batch", {63}}}}},
      {"whole_tiles", {.size = Size{256, 128}, .flags = {{"batch", {64}}}}},
      {"seeded", {.size = Size{up_to(1500), up_to(200)}, .flags = {{"batch", {up_to(300)}}}}},
      {"odd_everything",
       {.size = Size{83, 67},
        .group = Size{5, 3},
        .flags = {{"filter_size", {9}}, {"radius", {0, 5, 2, 1}}, {"tensor", {3, 1}}, {"batch", {17}}}}},
      {"largest",
       {.size = Size{141, 75},
        .flags = {{"filter_size", {31}}, {"radius", {64}}, {"tensor", {5, 128}}, {"batch", {3}}}}},
  });
}

std::vector<Entry> entries_of(Setup setup) {
  setup.device = test_device().info;
  return describe_fixtures(setup);
}

// No case needs more.
constexpr std::size_t kAmpleLocalBytes = 256 * kKiB;

// A case may be skipped only where the test can tell that the device is too small.
void expect_right(Session& session, const Case& variant) {
  const DeviceInfo& device = test_device().info;
  try {
    session.start({&variant});
    EXPECT_TRUE(session.record(variant).verification.has_value()) << variant.name.text();
  } catch (const Unsupported& reason) {
    if (!variant.skip.empty()) return;
    if (device.local_bytes < kAmpleLocalBytes &&
        std::string(reason.what()).find("local memory") != std::string::npos)
      return;
    const auto is_too_large = [&](const Launch& launch) {
      return std::reduce(launch.local.begin(), launch.local.end(), std::size_t{1}, std::multiplies()) >
             device.largest_group;
    };
    if (std::ranges::any_of(default_launches(variant), is_too_large)) return;
    if (variant.peer.start) {
      EXPECT_THAT(reason.what(),
                  testing::ContainsRegex("^built without|needs an NVIDIA|cannot open shared object"))
          << variant.name.text();
    } else {
      ADD_FAILURE() << variant.name.text() << " was skipped: " << reason.what();
    }
  } catch (const Failure& failure) {
    ADD_FAILURE() << variant.name.text() << ": " << failure.what();
  }
}

class EveryCase : public testing::TestWithParam<Scenario> {};

TEST_P(EveryCase, MatchesItsReference) {
  Session session(test_device(), {});
  const clwhy::Setup& setup = GetParam().setup;
  const char* only = std::getenv("CLWHY_TEST_CASES");
  std::size_t walked = 0;
  std::size_t ruled_out = 0;
  for (const Entry& entry : entries_of(setup)) {
    if (setup.size && !entry.sized_by_user) continue;  // the same in every scenario
    if (only != nullptr && !entry.name().text().starts_with(only)) continue;
    for (const Case* variant : entry.cases()) {
      if (!variant->peer.ways.empty() && !variant->peer.on_host) continue;  // baselines_test has each way
      if (variant->peer.start && !setup.gpu_kernels) continue;              // the same with either kernels
      ++walked;
      ruled_out += variant->skip.empty() || variant->skip.starts_with("the device has no ") ? 0 : 1;
      expect_right(session, *variant);
    }
  }
  if (only != nullptr) return;
  EXPECT_GT(walked, 150);
  EXPECT_LE(ruled_out, 1) << "only an 8-bit box of an odd shape rules itself out";
}

std::string name_of(const testing::TestParamInfo<Scenario>& info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(Awkward, EveryCase, testing::ValuesIn(awkward_scenarios()), name_of);

TEST(TuningChoices, TheFurthestFromTheDefaultsAreRightToo) {
  for (const bool gpu : {true, false}) {
    Session session(test_device(), {});
    std::set<std::string> tried;
    for (const Entry& entry : entries_of(
             {.gpu_kernels = gpu, .quick = true, .size = Size{301, 283}, .flags = {{"batch", {77}}}})) {
      const Case& variant = *entry.cases().back();
      if (!variant.tunable.launches) continue;
      const Case furthest = with_each_choice(variant).back();
      if (tried.insert(furthest.launches.back().file + furthest.launches.back().kernel).second)
        expect_right(session, furthest);
    }
  }
}

// The other tests reach only the kernels that this host's CPU gets.
TEST(TuningChoices, TheDefaultsAndRivalsOfAnyCpuAreRight) {
  if (!test_device().info.is_cpu) GTEST_SKIP() << "a GPU would need gigabytes for their private arrays";
  Session session(test_device(), {});
  std::set<std::string> kernels;
  for (const std::size_t lanes : {8, 16}) {
    for (const Size size : {Size{3, 5}, Size{32, 21}, Size{336, 144}, Size{261, 127}, Size{131, 283}}) {
      clwhy::Setup setup{
          .gpu_kernels = false, .quick = true, .size = size, .flags = {{"filter_size", {3, 5}}}};
      setup.device = test_device().info;
      setup.device.float_lanes = lanes;
      for (const Entry& entry : describe_fixtures(setup)) {
        if (!entry.name().text().starts_with("Transpose/tuned/") &&
            !entry.name().text().starts_with("Convolution/tuned/"))
          continue;
        const Case& tuned = *entry.cases().back();
        for (const Choice& choice : shortlist(tuned.tunable)) {
          const Case usual = with_choice(tuned, choice);
          kernels.insert(usual.launches.back().kernel);
          expect_right(session, usual);
        }
      }
    }
  }
  EXPECT_THAT(kernels, testing::ElementsAre("aligned", "by_rows", "shifted", "staged", "tuned"));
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

TEST(Names, AreSpelledFromFieldsAndNeverParsed) {
  const Name name = Name("tiled").in("Blur", true).with(kGroupAxis(64));
  EXPECT_EQ(name.text(), "Blur/compare/tiled/group:64");
  EXPECT_THROW(std::ignore = Name("tiled/group:64"), std::logic_error);
}

TEST(Names, FollowThePublicPattern) {
  std::set<std::string> fixtures;
  for (const Entry& entry : entries_of({})) {
    EXPECT_THAT(entry.name().text(),
                testing::MatchesRegex("[A-Z][A-Za-z0-9]*(/compare)?/[a-z0-9_]+(/[a-z_]+:[a-z0-9_,]+)*"));
    fixtures.insert(entry.name().fixture());
    if (const auto* pair = std::get_if<Comparison>(&entry.what)) {
      EXPECT_NE(pair->control.name.text(), pair->treatment.name.text());
      EXPECT_THAT(pair->change, testing::Not(testing::HasSubstr("; ")));
      for (const Verdict verdict : {Verdict::slower, Verdict::faster, Verdict::same}) {
        const Reason reason = pair->reason_for(verdict);
        EXPECT_THAT(reason.on_gpu + reason.on_cpu, testing::Not(testing::HasSubstr("; ")));
      }
    }
  }
  for (const std::string& one : fixtures) {
    for (const std::string& other : fixtures)
      EXPECT_TRUE(one == other || one.find(other) == std::string::npos) << one;
  }
}

}  // namespace
}  // namespace clwhy
