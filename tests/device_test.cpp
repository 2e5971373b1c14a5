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

DeviceInfo radeon(const std::string& platform, std::size_t units, std::size_t gibibytes,
                  const std::string& version = "OpenCL 3.0") {
  return {.name = "Radeon",
          .platform = platform,
          .is_gpu = true,
          .compute_units = units,
          .clock_mhz = 2000,
          .global_bytes = gibibytes << 30U,
          .version = version};
}

TEST(ChooseDevice, PassesOverOpenCl11AndSaysWhy) {
  const DeviceInfo clover = radeon("Clover", 60, 16, "OpenCL 1.1 Mesa 22.3.6");
  EXPECT_EQ(choose_device({clover, kDevices[0]}, ""), 1);
  for (const char* wanted : {"", "0", "gpu"})
    EXPECT_THAT([&] { choose_device({clover}, wanted); },
                throws<Refusal>("not usable: it has OpenCL 1.1, and"));
}

TEST(ChooseDevice, ComparesComputeUnitsOnlyWithinOneDriver) {
  EXPECT_EQ(choose_device({radeon("rusticl", 60, 16), radeon("ROCm", 30, 15)}, ""), 1);
  EXPECT_EQ(choose_device({radeon("ROCm", 30, 15), radeon("rusticl", 60, 16)}, ""), 0);
  EXPECT_EQ(choose_device({radeon("Intel", 512, 8), radeon("rusticl", 96, 24)}, ""), 1);
  EXPECT_EQ(choose_device({radeon("ROCm", 30, 16), radeon("ROCm", 48, 8)}, ""), 1);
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
