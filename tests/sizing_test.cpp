// What the fixtures describe for GPUs of other speeds and sizes.
#include "describe/choices.hpp"
#include "measure/roofline.hpp"
#include "run/capacity.hpp"
#include "support.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kGiB = 1024 * kMiB;
constexpr Speed kSlow{.flops = 100e9, .bytes_per_second = 10e9};

Setup gpu(Speed speed, std::size_t compute_units, std::size_t memory, std::size_t banks = 32) {
  return {.device = {.is_gpu = true,
                     .has_double = true,
                     .compute_units = compute_units,
                     .largest_group = 1024,
                     .local_bytes = 48 * kKiB,
                     .global_bytes = memory,
                     .largest_buffer = memory / 4,
                     .constant_bytes = 64 * kKiB,
                     .gauge = {.speed = speed, .banks = banks}}};
}

std::vector<std::string> names_for(const Setup& setup) {
  std::vector<std::string> names;
  for (const Entry& entry : describe_fixtures(setup)) names.push_back(entry.name().text());
  return names;
}

TEST(Sizing, KeepsTheNamesOfAnH100EvenIfItIsGaugedAtHalfItsSpeed) {
  EXPECT_EQ(names_for(gpu({32e12, 1500e9}, 132, 80 * kGiB)), names_for(gpu({}, 132, 80 * kGiB)));
}

TEST(Sizing, FitsEveryCaseIntoOneGiB) {
  for (const Speed speed : {kSlow, kFullSpeed}) {
    const clwhy::Setup setup = gpu(speed, 24, kGiB);
    for (const Entry& entry : describe_fixtures(setup))
      EXPECT_EQ(lack_of_memory(entry.cases(), setup.device), std::nullopt) << entry.name().text();
  }
}

TEST(Sizing, LeavesEveryLaunchRoomBelowTheLimitAtTheRoofline) {
  for (const std::size_t compute_units : {1, 4, 24, 96}) {
    for (const Entry& entry : describe_fixtures(gpu(kSlow, compute_units, 8 * kGiB))) {
      const Case& variant = entry.subject();
      const auto launches = static_cast<double>(default_launches(variant).size());
      if (launches == 0) continue;
      const double bytes = variant.problem->traffic == Traffic::none ? 0 : useful_bytes(variant);
      const double seconds = std::max(bytes / kSlow.bytes_per_second, variant.problem->flops / kSlow.flops);
      EXPECT_LT(seconds / launches, 0.16) << entry.name().text() << " on " << compute_units;
    }
  }
}

std::string gpu_causes(std::size_t banks) {
  std::string causes;
  for (const Entry& entry : describe_fixtures(gpu({}, 24, 8 * kGiB, banks))) {
    for (const Verdict verdict : {Verdict::slower, Verdict::faster, Verdict::same})
      causes += entry.comparison() == nullptr ? "" : entry.comparison()->reason_for(verdict).on_gpu + "\n";
  }
  return causes;
}

TEST(Causes, NameTheBanksThatWereMeasured) {
  using testing::HasSubstr;
  using testing::Not;
  EXPECT_THAT(gpu_causes(32), HasSubstr("32-way bank conflict, with 32 banks"));
  EXPECT_THAT(gpu_causes(16),
              testing::AllOf(HasSubstr("16-way bank conflict, with 16 banks"), Not(HasSubstr("32"))));
  EXPECT_THAT(gpu_causes(0), Not(HasSubstr("conflict")));
}

}  // namespace
}  // namespace clwhy
