#include "diagnose/explain/costs.hpp"

#include <nlohmann/json.hpp>

#include "support.hpp"

namespace clwhy {
namespace {

TEST(Costs, TheDefaultsAreThoseOfThePublishedRun) {
  const Costs published =
      costs_in(nlohmann::json::parse(std::ifstream(CLWHY_ROOT "/results/h100/result.json")));
  const Costs defaults;
  for (const auto field : {&Costs::units, &Costs::flops, &Costs::memory_rate, &Costs::cache_rate,
                           &Costs::cache_bytes, &Costs::launch, &Costs::group_start, &Costs::wait,
                           &Costs::local_word, &Costs::loaded_line, &Costs::stored_line, &Costs::atomic}) {
    EXPECT_NEAR(defaults.*field / published.*field, 1, 0.02) << published.*field;
  }
  for (std::size_t kind = 0; kind < kOperations; ++kind)
    EXPECT_NEAR(defaults.slots[kind] / published.slots[kind], 1, 0.02) << kind;
}

}  // namespace
}  // namespace clwhy
