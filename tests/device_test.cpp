#include "run/nvidia.hpp"
#include "support.hpp"

namespace clwhy {
namespace {

const std::vector<DeviceInfo> kDevices{
    {.name = "cpu-skylake", .platform = "Portable Computing Language", .is_cpu = true, .compute_units = 64},
    {.name = "Intel UHD", .is_gpu = true, .shares_host_memory = true, .compute_units = 96, .clock_mhz = 1500},
    {.name = "NVIDIA RTX 4060", .is_gpu = true, .compute_units = 24, .clock_mhz = 2400}};

TEST(ChooseDevice, PrefersADiscreteGpu) {
  EXPECT_EQ(choose_device(kDevices, ""), 2);
  EXPECT_EQ(choose_device(kDevices, "GPU"), 2);
}

TEST(ChooseDevice, TakesAnIndexAKindOrPartOfAName) {
  EXPECT_EQ(choose_device(kDevices, "1"), 1);
  EXPECT_EQ(choose_device(kDevices, "cpu"), 0);
  EXPECT_EQ(choose_device(kDevices, "uhd"), 1);
  EXPECT_EQ(choose_device(kDevices, "PoCL"), 0);
  EXPECT_EQ(choose_device(kDevices, "4060"), 2);
}

TEST(ChooseDevice, RefusesWhatMatchesNothingAndListsWhatExists) {
  EXPECT_THAT([] { choose_device(kDevices, "3"); }, throws<Refusal>("2: NVIDIA RTX 4060"));
  EXPECT_THAT([] { choose_device({kDevices[0]}, "gpu"); }, throws<Refusal>("--device=gpu matches no device"));
}

TEST(Nvidia, GivesEveryKernelWithoutParametersOne) {
  EXPECT_EQ(
      added_parameters("kernel void a(void) {}\n__kernel __attribute__((reqd_work_group_size(1, 1, 1)))\n"
                       "void b( ) {} kernel void c(int n) {} void helper(void) {}"),
      "#define a(nothing) a(int clwhy_unused)\n#define b(nothing) b(int clwhy_unused)\n");
}

TEST(Registers, AreReadFromTheLogOfTheRightKernel) {
  const std::string log =
      "ptxas info : Compiling entry function 'copy_rows' for 'sm_90'\nptxas info : Used 40 registers\n"
      "ptxas info : Compiling entry function 'copy' for 'sm_90'\nptxas info : Used 12 registers, 8 bytes "
      "smem\n";
  EXPECT_EQ(registers_in_log(log, "copy"), 12);
  EXPECT_EQ(registers_in_log(log, "other"), std::nullopt);
}

}  // namespace
}  // namespace clwhy
