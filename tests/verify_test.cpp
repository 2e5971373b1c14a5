// Deliberately wrong kernels must fail, and say how.
#include "support.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kCount = 64;

// Runs `body` for each i as a copy of T's.
template <class T = float>
void run_copy(const std::string& body, Tolerance tolerance = {}, std::size_t group = 16) {
  const Folder folder;
  const std::string type = std::is_same_v<T, float> ? "float" : "uchar";
  std::ignore = folder.write("copy.cl", fmt::format("kernel void copy(global {0}* in, global {0}* out) {{\n"
                                                    "  const int i = get_global_id(0);\n{1}\n}}",
                                                    type, body));
  Problem problem = copy_problem<T>(kCount);
  problem.tolerance = tolerance;
  const Case variant{
      .name = "copy",
      .problem = share(problem),
      .launches = {kernel("copy.cl", "copy").with_args("in", "out").over(kCount).in_groups_of(group)}};
  Session(test_device(), {.kernel_dir = folder.path}).start({&variant});
}

TEST(Verify, PassesARightKernel) { EXPECT_NO_THROW(run_copy("out[i] = in[i];")); }

TEST(Verify, FindsAnUnwrittenElement) {
  EXPECT_THAT([] { run_copy("if (i != 63) out[i] = in[i];"); },
              throws<Failure>("1 of 64 elements of out differ; the first, out[63]"));
  EXPECT_THAT([] { run_copy<std::uint8_t>("if (i != 5) out[i] = in[i];", {.absolute = 1}); },
              throws<Failure>("out[5]"));
}

TEST(Verify, FindsANanWhateverTheTolerance) {
  EXPECT_THAT([] { run_copy("out[i] = i == 7 ? NAN : in[i];", {.absolute = 1e30}); }, throws<Failure>("nan"));
}

TEST(Verify, FindsWritesOutsideABuffer) {
  EXPECT_THAT([] { run_copy("out[i] = in[i]; if (i == 0) out[64] = 0;"); },
              throws<Failure>("past the end of buffer out"));
  EXPECT_THAT([] { run_copy("out[i] = in[i]; if (i == 0) in[-1] = 0;"); },
              throws<Failure>("before the start of buffer in"));
}

TEST(Verify, FindsACopyOrAnUpdateBeyondTheEnd) {
  const auto past_the_end = throws<Failure>("past the end of buffer out");
  EXPECT_THAT([] { run_copy("out[i] = in[i]; if (i == 0) out[64] = in[64];"); }, past_the_end);
  EXPECT_THAT([] { run_copy<std::uint8_t>("out[i] = in[i]; if (i == 0) out[64] = in[64];"); }, past_the_end);
  EXPECT_THAT([] { run_copy("out[i] = in[i]; if (i == 0) out[64] = out[65];"); }, past_the_end);
  EXPECT_THAT([] { run_copy("out[i] = in[i]; if (i == 0) out[64] *= 3;"); }, past_the_end);
}

TEST(Verify, FindsAChangedInput) {
  EXPECT_THAT([] { run_copy("out[i] = in[i]; in[i] = 2;"); }, throws<Failure>("of in were overwritten"));
}

TEST(Verify, HoldsToTheTolerance) {
  EXPECT_NO_THROW(run_copy("out[i] = in[i] + 0.0009f;", {.absolute = 1e-3}));
  EXPECT_THAT([] { run_copy("out[i] = in[i] + 0.0011f;", {.absolute = 1e-3}); }, throws<Failure>("64 of 64"));
}

TEST(Verify, TakesAFixturesImagesValuesAndOffsets) {
  constexpr std::size_t kOffset = 1024;
  const Folder folder;
  std::ignore = folder.write("shift.cl", R"(
    kernel void shift(read_only image2d_t in, sampler_t how, global float* out, int2 by) {
      const int2 at = (int2)(get_global_id(0) - 5, get_global_id(1));
      out[at.y * 8 + at.x] += read_imagef(in, how, at + by).w;
    })");
  Buffer sums = output<float>("out", kOffset + kCount);
  sums.fill = [](std::span<std::byte> bytes) { std::ranges::fill(bytes, std::byte{0}); };
  const auto reference = [](const Arrays& arrays) {
    for (std::size_t i = 0; i < kCount; ++i)
      arrays.get<float>("out")[kOffset + i] = 2 * arrays.get<float>("in")[4 * std::min(i + 1, i | 7U) + 3];
  };
  const Launch launch = kernel("shift.cl", "shift")
                            .with_args("in", ImageSampler{}, "out", by_value(cl_int2{{1, 0}}))
                            .with_buffer_offset(2, kOffset)
                            .over(Size{8, 8})
                            .starting_at({5, 0});
  const Problem problem{
      .buffers = {as_image(input<float>("in", 0), {.sides = {8, 8}, .channels = "rgba"}), sums},
      .reference = reference};
  const auto run = [&](std::size_t times) {
    const Case variant{.name = "shift", .problem = share(problem), .launches = repeated({launch}, times)};
    Session(test_device(), {.kernel_dir = folder.path}).start({&variant});
  };
  EXPECT_NO_THROW(run(2));
  EXPECT_THAT([&] { run(3); }, throws<Failure>("64 of 1088"));
}

TEST(Verify, ShowsTheBuildLog) {
  EXPECT_THAT([] { run_copy("out[i] = misspelt;"); }, throws<Failure>("copy.cl:3"));
}

TEST(Verify, SkipsAGroupThatTheDeviceRefuses) {
  EXPECT_THAT([] { run_copy("", {}, 1U << 20U); }, throws<Unsupported>("refuses groups of 1048576"));
}

TEST(Verify, SkipsAProblemThatTheDeviceCannotHold) {
  const Case huge{.name = "huge", .problem = share(copy_problem<float>(std::size_t{1} << 50U))};
  EXPECT_THAT([&] { Session(test_device(), {}).start({&huge}); }, throws<Unsupported>("device memory"));
}

}  // namespace
}  // namespace clwhy
