#include <nlohmann/json.hpp>

#include "measure/search.hpp"
#include "measure/tuner.hpp"
#include "mock/clock.hpp"
#include "support.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace {

Case tunable_copy(std::vector<std::size_t> offsets) {
  const auto launches = [](const Choice& choice) {
    return std::vector<Launch>{
        {"copy.cl", "copy", as_defines(choice), {"in", "out"}, {64}, {choice.at("GROUP")}}};
  };
  return {.name = "copy",
          .problem = share(copy_problem<float>(64)),
          .tunable = {{{"GROUP", {8, 16}}, {"OFFSET", std::move(offsets)}}, launches}};
}

TEST(Search, FindsTheFastestAndPassesOverWhatCannotRun) {
  const auto seconds = [](const Choice& choice) -> std::optional<double> {
    if (choice.at("OFFSET") == 0) return std::nullopt;
    return choice.at("OFFSET") == 2 && choice.at("GROUP") == 16 ? 1 : 2;
  };
  EXPECT_EQ(search(tunable_copy({0, 1, 2}).tunable, 100, seconds), (Choice{{"GROUP", 16}, {"OFFSET", 2}}));
  EXPECT_EQ(search(tunable_copy({0}).tunable, 100, seconds), std::nullopt);
}

TEST(Search, StopsAtTheDefaultWithNoBudget) {
  int tried = 0;
  EXPECT_EQ(search(tunable_copy({0, 1}).tunable, 0, [&](const Choice&) { return 1.0 / ++tried; }),
            (Choice{{"GROUP", 8}, {"OFFSET", 0}}));
  EXPECT_EQ(tried, 1);
}

TEST(Search, AShortOneOutlastsASlowMomentAndKeepsTheDefaultInATie) {
  const std::vector<Choice> choices{{{"ROWS", 1}}, {{"ROWS", 2}}, {{"ROWS", 3}}};
  int calls = 0;
  const auto seconds = [&](const Choice& choice) -> std::optional<double> {
    if (choice.at("ROWS") == 3) return std::nullopt;
    return ++calls == 2 ? 10 : 1.0 / static_cast<double>(choice.at("ROWS"));
  };
  EXPECT_EQ(short_search(choices, seconds), choices[1]);
  EXPECT_EQ(short_search(choices, [](const Choice&) { return 1; }), choices[0]);
}

TEST(Tuning, AWrongCandidateFailsTheCaseAndIsNotSaved) {
  const Folder folder;
  std::ignore = folder.write("copy.cl",
                             "kernel void copy(global float* in, global float* out) {"
                             "  out[get_global_id(0)] = in[get_global_id(0)] + OFFSET; }");
  Session session(test_device(), {folder.path, Tuner({folder.path / "tuning.json", true, 100},
                                                     test_device().info, folder.path)});
  const Case variant = tunable_copy({0, 1});
  EXPECT_THAT([&] { session.start({&variant}); }, throws<Failure>("OFFSET=1: wrong result"));
  EXPECT_FALSE(std::filesystem::exists(folder.path / "tuning.json"));
}

TEST(Tuning, ALibrarysFastestRightWayIsKept) {
  const auto way = [](const char* name, int milliseconds, float error) -> Way {
    return {name, on_host([=](const Arrays& arrays) {
                    mock::pass(std::chrono::milliseconds(milliseconds));
                    std::ranges::transform(arrays.get<float>("in"), arrays.get<float>("out").begin(),
                                           [=](float value) { return value + error; });
                  }).start};
  };
  const Case variant{
      .name = "library",
      .problem = share(copy_problem<float>(64)),
      .peer = fastest_of(
          {{"absent", built_without("it").start}, way("slow", 40, 0), way("wrong", 0, 1), way("fast", 1, 0)},
          true)};
  Session session(test_device(), {.select = Tuner({}, test_device().info, {})});
  setenv("MOCK_CLOCK", "0", 1);
  EXPECT_NO_THROW(session.start({&variant}));
  unsetenv("MOCK_CLOCK");
  EXPECT_EQ(session.record(variant).selection->way, 3);
  EXPECT_THAT(session.record(variant).selection->wrong_ways, testing::ElementsAre("wrong"));
}

class TuningFileTest : public testing::Test {
 protected:
  TuningFileTest() { std::ignore = folder.write("copy.cl", "// the first source"); }

  [[nodiscard]] TuningFile open(const char* device = "A", const char* driver = "1") const {
    return {folder.path / "tuning.json", {.name = device, .driver = driver}, KernelFiles(folder.path)};
  }

  Folder folder;
  const Choice winner{{"GROUP", 16}, {"OFFSET", 0}};
  const Choice other{{"GROUP", 8}, {"OFFSET", 0}};
};

TEST_F(TuningFileTest, KeepsWinnersApartByDeviceAndDriver) {
  open("A", "1").save(tunable_copy({0}), winner);
  open("B", "1").save(tunable_copy({0}), other);
  EXPECT_EQ(open("A", "1").find(tunable_copy({0})), winner);
  EXPECT_EQ(open("A", "2").find(tunable_copy({0})), std::nullopt);
  EXPECT_EQ(open("A", "1").find(tunable_copy({1})), std::nullopt)
      << "a value that the case no longer declares";
}

TEST_F(TuningFileTest, KeepsWinnersApartBySizeAndSource) {
  Case larger = tunable_copy({0});
  larger.problem = share(copy_problem<float>(128));
  open().save(tunable_copy({0}), other);
  open().save(tunable_copy({0}), winner);
  EXPECT_EQ(open().find(larger), std::nullopt);
  open().save(larger, other);
  EXPECT_EQ(open().find(tunable_copy({0})), winner);
  EXPECT_EQ(open().find(larger), other);
  std::ignore = folder.write("copy.cl", "// an edited source");
  EXPECT_EQ(open().find(larger), std::nullopt);
}

TEST_F(TuningFileTest, Version1OpensAsSavedOnWindowsAndSurvivesASave) {
  std::ignore = folder.write("tuning.json",
                             "\xEF\xBB\xBF{\"format_version\": 1,\r\n"
                             R"("winners": {"A": {"1": {"copy": {"GROUP": 16, "OFFSET": 0}}}}})");
  EXPECT_EQ(open().find(tunable_copy({0})), winner);
  open("B").save(tunable_copy({0}), other);
  EXPECT_EQ(open().find(tunable_copy({0})), winner);
  open().save(tunable_copy({0}), other);
  EXPECT_EQ(open().find(tunable_copy({0})), other);
}

TEST_F(TuningFileTest, Version1ServesAKernelWhoseParametersHaveChanged) {
  std::ignore = folder.write(
      "tuning.json",
      R"({"format_version": 1, "winners": {"A": {"1": {"copy": {"GROUP": 16, "RETIRED": 4}}}}})");
  EXPECT_EQ(open().find(tunable_copy({2, 0})), (Choice{{"GROUP", 16}, {"OFFSET", 2}}));
}

TEST_F(TuningFileTest, ADamagedOneIsRefusedAndKept) {
  const std::tuple json_version(NLOHMANN_JSON_VERSION_MAJOR, NLOHMANN_JSON_VERSION_MINOR,
                                NLOHMANN_JSON_VERSION_PATCH);
  const std::map<std::string, std::string> causes{
      {"", json_version < std::tuple(3, 11, 3) ? "unexpected end of input"
                                               : "attempting to parse an empty input"},
      {R"({"format_version": 1, "winners": {"A")", "unexpected end of input"},
      {R"({"format_version": 3, "winners": {}})", "format_version is 3"},
      {R"({"format_version": 1})", "winners"},
      {R"({"format_version": 1, "winners": {"A": -3}})", "-3 is not a whole"},
      {std::string(100000, '['), "nested"}};
  for (const auto& damage : causes) {
    const auto path = folder.write("tuning.json", damage.first);
    EXPECT_THAT([&] { open().save(tunable_copy({0}), winner); }, throws<Refusal>(damage.second));
    EXPECT_EQ(read_file(path), damage.first);
  }
}

}  // namespace
}  // namespace clwhy
