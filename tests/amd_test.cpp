// Compiles the GPU kernels for three of AMD's architectures, and reads the assembly. tools/test names the
// compiler in CLWHY_AMD_CLANG, and the folder of ROCm's built-ins in CLWHY_AMD_BITCODE.
#include <regex>
#include <set>

#include "describe/choices.hpp"
#include "support.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace {

// An effect's case, and the instructions that its timed loop is about.
struct Claim {
  const char* name;
  const char* instruction;
  std::size_t least;  // a ds_read2 or ds_write2 counts as two, as does a packed FMA
  bool loops = true;
};

constexpr const char* kLocalLoad = "ds_(read|load)";
constexpr const char* kLocalStore = "ds_(write|store)";
constexpr const char* kGlobalLoad = "global_load";
constexpr const char* kFma = "v_(pk_|dual_)?fma[a-z]*_f32";

// clang-format off
const std::vector<Claim> kClaims{
    {"Arithmetic/add/steps:512",               "v_(pk_|dual_)?add_f32", 128},
    {"Arithmetic/multiply_add/steps:512",      kFma, 128},
    {"Arithmetic/divide/steps:512",            "v_rcp_f32", 128},
    {"Arithmetic/double_literal/steps:512",    "v_mul_f64", 128},
    {"Atomics/integer_add/addresses:1",        "global_atomic_add", 1},
    {"Atomics/float_add/addresses:4096",       "global_atomic_cmpswap", 1},
    {"BankConflict/read/stride:2",             kLocalLoad, 16},
    {"BankConflict/read/bytes:1/stride:2",     kLocalLoad, 16},
    {"BankConflict/read/bytes:8/stride:2",     kLocalLoad, 16},
    {"BankConflict/write/stride:2",            kLocalStore, 16},
    {"BankConflict/write/bytes:1/stride:2",    kLocalStore, 16},
    {"BankConflict/column/layout:swizzled",    kLocalLoad, 16},
    {"Barrier/with/steps:1",                   "s_barrier", 32},
    {"Ceiling/fma/type:f32",                   kFma, 384},
    {"Ceiling/fma/type:f64",                   "v_fmac?_f64", 384},
    {"Ceiling/local/type:f32",                 kLocalLoad, 16},
    {"Coalescing/width/bytes:1",               "global_load_(ubyte|u8)", 1, false},
    {"Coalescing/width/bytes:16",              "global_load_(dwordx4|b128)", 1, false},
    {"ConstantMemory/table/addresses:32",      kGlobalLoad, 8},
    {"HaloDivergence/branch_by_lane/ways:16",  "v_mul_lo_u32", 16},
    {"Intensity/fma/steps:1024",               kFma, 256},
    {"Latency/global/kib:1",                   kGlobalLoad, 16},
    {"Latency/local/kib:1",                    kLocalLoad, 16},
    {"Latency/fma/items:1",                    kFma, 64},
    {"LocalStaging/local/reuse:8",             kLocalLoad, 8, false},
    {"MathFunctions/native/function:sin",      "v_sin_f32", 1},
    {"Occupancy/reserved/kib:31",              kLocalLoad, 1, false},
    {"Occupancy/starved/loads:16",             kGlobalLoad, 16},
    {"RegisterReuse/fixed_index/outputs:16",   kFma, 16},
    {"SubGroup/shuffle_local/items:64",        kLocalLoad, 1},
    {"Convolution/reserving/size:256x256/filter:3", kLocalLoad, 1, false},
};
// clang-format on

std::vector<Entry> radeon_entries() {
  return describe_fixtures({.device = {.is_gpu = true,
                                       .has_double = true,
                                       .compute_units = 48,
                                       .largest_group = 256,
                                       .local_bytes = 64 * kKiB,
                                       .global_bytes = 16384 * kMiB,
                                       .largest_buffer = 8192 * kMiB,
                                       .constant_bytes = 64 * kKiB}});
}

// The lines that lie between a label and a later branch to it.
std::string loops_of(const std::string& code) {
  std::vector<bool> is_looped(code.size());
  static const std::regex branch(R"(s_c?branch\w* (\.LBB\w+))");
  for (std::sregex_iterator found(code.begin(), code.end(), branch), end; found != end; ++found) {
    for (auto at = code.find("\n" + found->str(1) + ":"); at < static_cast<std::size_t>(found->position());
         ++at)
      is_looped[at] = true;
  }
  std::string loops;
  for (std::size_t at = 0; at < code.size(); ++at) loops.append(is_looped[at] ? 1 : 0, code[at]);
  return loops;
}

std::size_t count_of(const std::string& instruction, const std::string& code) {
  static const std::regex twofold("(read|write)2|2addr|_pk_");
  const std::regex pattern(instruction + R"(\w*)");
  std::size_t count = 0;
  for (std::sregex_iterator found(code.begin(), code.end(), pattern), end; found != end; ++found)
    count += std::regex_search(found->str(), twofold) ? 2 : 1;
  return count;
}

class Amd : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (clang_ == nullptr || bitcode_ == nullptr) GTEST_SKIP() << "no compiler for AMD is named";
  }

  // The kernel's code, and the comments on its resources that follow it.
  std::string assembly(const Launch& launch) {
    const bool has_wide_waves = GetParam() == "gfx90a";
    std::string command = fmt::format(
        "{} -x cl -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu={} -nogpulib -O3 -S -w", clang_, GetParam());
    // ROCm 5.2 has no version file for gfx1100, which takes the same branches as gfx1030.
    for (const std::string library :
         {"opencl", "ocml", "ockl", "oclc_abi_version_400", "oclc_correctly_rounded_sqrt_off",
          "oclc_daz_opt_off", "oclc_finite_only_off", "oclc_unsafe_math_off",
          has_wide_waves ? "oclc_isa_version_90a" : "oclc_isa_version_1030",
          has_wide_waves ? "oclc_wavefrontsize64_on" : "oclc_wavefrontsize64_off"})
      command += fmt::format(" -Xclang -mlink-builtin-bitcode -Xclang '{}/{}.bc'", bitcode_, library);
    for (const Define& define : launch.defines) command += fmt::format(" -D{}={}", define.name, define.text);
    command += fmt::format(" '{}/kernels/{}' -o '{}/code.s'", CLWHY_ROOT, launch.file, folder_.path.string());
    if (std::system(command.c_str()) != 0) throw Failure("this failed: " + command);
    const std::string all = read_file(folder_.path / "code.s");
    const std::size_t start = all.find("\n" + launch.kernel + ":");
    return all.substr(start, all.find("; Occupancy", start) - start);
  }

  const Case& case_named(const std::string& name) {
    const auto entry =
        std::ranges::find_if(entries_, [&](const Entry& one) { return one.name().text() == name; });
    if (entry == entries_.end()) throw Failure("no case is named " + name);
    return entry->subject();
  }

  const std::vector<Entry> entries_ = radeon_entries();

 private:
  const char* clang_ = std::getenv("CLWHY_AMD_CLANG");
  const char* bitcode_ = std::getenv("CLWHY_AMD_BITCODE");
  Folder folder_;
};

TEST_P(Amd, TimedLoopsKeepTheirInstructions) {
  for (const Claim& claim : kClaims) {
    const std::string code = assembly(default_launches(case_named(claim.name)).front());
    EXPECT_GE(count_of(claim.instruction, claim.loops ? loops_of(code) : code), claim.least) << claim.name;
  }
}

TEST_P(Amd, TunedKernelsDoNotSpill) {
  std::set<std::string> compiled;
  for (const Entry& entry : entries_) {
    if (entry.variant.step != Step::last) continue;
    const Launch launch = default_launches(entry.subject()).front();
    std::string build = launch.file + launch.kernel;
    for (const Define& define : launch.defines) build += " " + define.text;
    if (!compiled.insert(build).second) continue;
    const std::string code = assembly(launch);
    EXPECT_EQ(code.substr(code.find("; ScratchSize:"), 17), "; ScratchSize: 0\n") << entry.name().text();
  }
  EXPECT_GE(compiled.size(), 17);
}

TEST_P(Amd, AFormOfTheFmaCeilingIssuesTwoAtOnceOnRdna3) {
  std::size_t most = 0;
  for (const Case& form : with_each_choice(case_named("Ceiling/fma/type:f32"))) {
    const std::string loops = loops_of(assembly(form.launches.front()));
    EXPECT_EQ(count_of(kFma, loops), 384) << form.name.text();
    most = std::max(most, count_of("v_dual_fmac_f32", loops));
  }
  EXPECT_GE(most, GetParam() == "gfx1100" ? 360 : 0);
}

INSTANTIATE_TEST_SUITE_P(Compiled, Amd, testing::Values("gfx90a", "gfx1030", "gfx1100"),
                         [](const auto& target) { return target.param; });

}  // namespace
}  // namespace clwhy
