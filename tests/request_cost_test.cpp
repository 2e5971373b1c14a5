// The model of sectors and banks, on requests whose costs can be worked out by hand.
#include "diagnose/request_cost.hpp"

#include <gtest/gtest.h>

namespace clwhy {
namespace {

constexpr std::size_t kLanes = 32;
constexpr std::size_t kBanks = 32;
constexpr std::size_t kSector = 32;

std::vector<std::uint32_t> strided(std::uint32_t stride, std::uint32_t lanes = kLanes,
                                   std::uint32_t first = 0) {
  std::vector<std::uint32_t> addresses(lanes);
  for (std::uint32_t lane = 0; lane < lanes; ++lane) addresses[lane] = first + lane * stride;
  return addresses;
}

RequestCost local_load(std::uint32_t stride, std::size_t bytes) {
  return local_cost(side_by_side(strided(stride), bytes), kBanks, true);
}

TEST(RequestCost, CountsTheSectorsThatTheLanesTouch) {
  EXPECT_EQ(global_cost(side_by_side(strided(4), 4), kSector), (RequestCost{4, 4}));
  EXPECT_EQ(global_cost(side_by_side(strided(128), 4), kSector), (RequestCost{32, 4}));
  EXPECT_EQ(global_cost(side_by_side(strided(0), 4), kSector), (RequestCost{1, 1}));
}

TEST(RequestCost, TellsMisalignmentFromAStride) {
  const Touches shifted = side_by_side(strided(4, kLanes, 4), 4);
  EXPECT_EQ(global_cost(shifted, kSector), (RequestCost{5, 4}));
  EXPECT_EQ(straddled_sectors(shifted, kSector), 1);
  EXPECT_EQ(straddled_sectors(side_by_side(strided(128), 4), kSector), 0);
}

TEST(RequestCost, ABankGivesOneWordPerPassToAnyNumberOfLanes) {
  EXPECT_EQ(local_load(4, 4), (RequestCost{1, 1}));
  EXPECT_EQ(local_load(0, 4), (RequestCost{1, 1}));
  EXPECT_EQ(local_load(1, 1), (RequestCost{1, 1}));
  EXPECT_EQ(local_load(32 * 4, 4), (RequestCost{32, 1}));
  EXPECT_EQ(local_load(33 * 4, 4), (RequestCost{1, 1}));
}

TEST(RequestCost, WideAccessesAreServedAPartOfTheWarpAtATime) {
  EXPECT_EQ(local_load(8, 8), (RequestCost{2, 2}));
  EXPECT_EQ(local_load(16, 16), (RequestCost{4, 4}));
  // Each quarter reads its own 64 bytes twice, and all quarters use the same banks.
  Touches touches = side_by_side(strided(0), 16);
  for (Touch& touch : touches) touch.address = touch.lane / 8 * 128 + touch.lane % 4 * 16;
  EXPECT_EQ(local_cost(touches, kBanks, true), (RequestCost{4, 4}));
}

TEST(RequestCost, OnlyLoadsGainFromLanesThatAgreeInPairs) {
  Touches touches = side_by_side(strided(0), 16);
  for (Touch& touch : touches) touch.address = touch.lane / 2 * 16;
  EXPECT_EQ(local_cost(touches, kBanks, true), (RequestCost{2, 2}));
  EXPECT_EQ(local_cost(touches, kBanks, false), (RequestCost{4, 4}));
}

TEST(RequestCost, ConstantMemoryServesOneAddressPerPass) {
  EXPECT_EQ(constant_cost(side_by_side(strided(0), 16)), (RequestCost{1, 1}));
  EXPECT_EQ(constant_cost(side_by_side(strided(4), 4)), (RequestCost{32, 1}));
}

TEST(RequestCost, ATracedAccessIsSplitIntoInstructions) {
  EXPECT_EQ(traced_local_cost(strided(32), 32, kLanes, kBanks), (RequestCost{16, 8}));
  EXPECT_EQ(traced_local_cost(strided(12), 12, kLanes, kBanks), (RequestCost{3, 3}));
}

TEST(RequestCost, IdleLanesOfATracedAccessMakeNoConflict) {
  EXPECT_EQ(traced_local_cost(strided(16, 8), 16, kLanes, kBanks), (RequestCost{1, 1}));
  std::vector<std::uint32_t> three_of_four = strided(16);
  std::erase_if(three_of_four, [](std::uint32_t address) { return address % 64 == 48; });
  EXPECT_EQ(traced_local_cost(three_of_four, 16, kLanes, kBanks), (RequestCost{4, 4}));
  std::vector<std::uint32_t> three_of_eight = strided(16);
  std::erase_if(three_of_eight, [](std::uint32_t address) { return address % 128 >= 48; });
  EXPECT_EQ(traced_local_cost(three_of_eight, 16, kLanes, kBanks), (RequestCost{4, 4}));
  EXPECT_EQ(traced_local_cost(strided(128, 16), 4, kLanes, kBanks), (RequestCost{16, 1}));
}

}  // namespace
}  // namespace clwhy
