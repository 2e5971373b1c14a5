// Every way of every library baseline, against the references.
#include "baselines/baselines.hpp"

#include "parts/stencil.hpp"
#include "reference/transpose.hpp"
#include "support.hpp"

namespace clwhy {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;

constexpr Size kPrimes{211, 149};
constexpr Extents kUneven{.left = 0, .right = 5, .up = 2, .down = 1};
const std::vector<Size> kAwkwardSizes{{1, 1}, {1, 257}, {257, 1}, kPrimes, {521, 263}};

ProblemPtr transpose_problem(Size size) {
  const auto reference = [size](const Arrays& arrays) {
    reference::transpose(arrays.get<float>("in"), arrays.get<float>("out"), size.width);
  };
  return share({.buffers = {input<float>("in", size.count()), output<float>("out", size.count())},
                .reference = reference});
}

ProblemPtr convolution_problem(const Image& image) {
  const auto reference = [image](const Arrays& arrays) {
    reference::convolve<double>(stencil_of(image), arrays.get<float>("in"), arrays.get<float>("weights"),
                                arrays.get<float>("out"));
  };
  const auto taps = static_cast<double>(image.mask().count());
  return share({.buffers = {input<float>("in", image.input_count()), output<float>("out", image.size.count()),
                            input<float>("weights", image.mask().count(), -2 / taps, 2 / taps)},
                .reference = reference,
                .tolerance = sum_tolerance(taps, 2)});
}

template <class Pixel>
ProblemPtr box_problem(const Image& image, Tolerance tolerance) {
  const auto reference = [image](const Arrays& arrays) {
    reference::box_blur(stencil_of(image), arrays.get<Pixel>("in"), arrays.get<Pixel>("out"));
  };
  return share(
      {.buffers = {input<Pixel>("in", image.input_count(), 0, 1), output<Pixel>("out", image.size.count())},
       .reference = reference,
       .tolerance = tolerance});
}

// With the tolerances that BoxBlur gives a library baseline.
ProblemPtr box_problem(const Image& image) {
  if (image.pixel_bytes == 1) return box_problem<std::uint8_t>(image, {.absolute = 1});
  return box_problem<float>(image, sum_tolerance(static_cast<double>(image.mask().count()), 1));
}

struct Outcome {
  std::vector<std::string> right;
  std::map<std::string, std::string> skipped;  // with the reason
};

// A way that gives a wrong result fails the test.
Outcome run_each_way(const Peer& baseline, const ProblemPtr& problem) {
  Outcome outcome;
  for (const Way& way : baseline.ways) {
    const Case variant{.name = "way", .problem = problem, .peer = {way.start, baseline.on_host}};
    try {
      Session(test_device(), {}).start({&variant});
      outcome.right.push_back(way.name);
    } catch (const Unsupported& reason) {
      outcome.skipped[way.name] = reason.what();
    } catch (const Failure& failure) {
      ADD_FAILURE() << way.name << ": " << failure.what();
    }
  }
  return outcome;
}

std::vector<std::string> expect_all_right(const Peer& baseline, const ProblemPtr& problem) {
  const Outcome outcome = run_each_way(baseline, problem);
  EXPECT_THAT(outcome.skipped, testing::IsEmpty());
  EXPECT_THAT(outcome.right, testing::Not(testing::IsEmpty()));
  return outcome.right;
}

// Each awkward size with a small mask, and each of `halos` at one size.
void for_each_image(const std::vector<Extents>& halos, std::size_t pixel_bytes,
                    const std::function<void(const Image&)>& check) {
  const auto visit = [&](const Image& image) {
    SCOPED_TRACE(
        fmt::format("{} pixels of {} bytes, mask {}", image.size.text(), pixel_bytes, image.mask().text()));
    check(image);
  };
  for (const Size size : kAwkwardSizes) visit({size, Extents::all(1), pixel_bytes});
  for (const Extents& halo : halos) visit({kPrimes, halo, pixel_bytes});
}

void expect_convolutions_right(Peer (*baseline)(const Image&)) {
  const std::vector halos{Extents::all(2), Extents::all(3), Extents::all(8), Extents::all(15)};
  for_each_image(halos, sizeof(float),
                 [&](const Image& image) { expect_all_right(baseline(image), convolution_problem(image)); });
}

void expect_boxes_right(Peer (*baseline)(const Image&)) {
  const std::vector<Extents> halos{Extents::all(2), Extents::all(3), Extents::all(8), Extents::all(64),
                                   kUneven,         {0, 0, 0, 0},    {1, 1, 0, 0},    {0, 1, 1, 0},
                                   {0, 0, 64, 3},   {40, 1, 0, 33}};
  for (const std::size_t pixel_bytes : {1, 4}) {
    for_each_image(halos, pixel_bytes,
                   [&](const Image& image) { expect_all_right(baseline(image), box_problem(image)); });
  }
}

class OpenCv : public testing::Test {
  void SetUp() override {
    if (opencv_transpose({}).ways.empty()) GTEST_SKIP() << "built without OpenCV";
  }
};

TEST_F(OpenCv, TransposesOnTheHost) {
  for (const Size size : kAwkwardSizes) expect_all_right(opencv_transpose(size), transpose_problem(size));
}

TEST_F(OpenCv, ConvolvesOnTheHost) { expect_convolutions_right(opencv_convolution); }

TEST_F(OpenCv, OffersItsDftForALargeFilter) {
  const Image image{{300, 700}, Extents::all(8)};  // several of the DFT's blocks
  EXPECT_THAT(expect_all_right(opencv_convolution(image), convolution_problem(image)),
              Contains(HasSubstr("DFT")));
}

TEST_F(OpenCv, BlursOnTheHost) { expect_boxes_right(opencv_box_blur); }

// OpenCV compiles a program for each mask and width, so these try fewer.
TEST_F(OpenCv, TransposesOnTheDevice) {
  for (const Size size : kAwkwardSizes)
    expect_all_right(opencv_opencl_transpose(size), transpose_problem(size));
}

TEST_F(OpenCv, ConvolvesOnTheDevice) {
  for (const Image& image : {Image{{1, 257}, Extents::all(1)}, Image{kPrimes, Extents::all(4)}})
    expect_all_right(opencv_opencl_convolution(image), convolution_problem(image));
}

TEST_F(OpenCv, BlursOnTheDevice) {
  const Image bytes{kPrimes, Extents::all(3), 1};
  expect_all_right(opencv_opencl_box_blur(bytes), box_problem(bytes));
  const Image uneven{kPrimes, kUneven};
  EXPECT_THAT(run_each_way(opencv_opencl_box_blur(uneven), box_problem(uneven)).right,
              IsSupersetOf({"blur", "filter2D"}));
}

TEST_F(OpenCv, IsSkippedWhereItWouldFallBackToTheHost) {
  const Image image{{1, 1}, Extents::all(1)};  // sepFilter2D has no kernel for an image smaller than its mask
  const Case variant{
      .name = "way", .problem = box_problem(image), .peer = {opencv_opencl_box_blur(image).ways.at(1).start}};
  EXPECT_THAT([&] { Session(test_device(), {}).start({&variant}); },
              throws<Unsupported>("fall back to the host"));
}

TEST_F(OpenCv, WritesNoFileAndPrintsNothing) {
  const Folder folder;
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path);
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const Outcome outcome = run_each_way(opencv_opencl_transpose(kPrimes), transpose_problem(kPrimes));
  const std::string printed = testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr();
  std::filesystem::current_path(before);
  EXPECT_THAT(outcome.right, Contains("transpose"));
  EXPECT_EQ(printed, "");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path));
}

TEST_F(OpenCv, LeavesOurContextAndItsHostWaysWorking) {
  const ProblemPtr problem = transpose_problem(kPrimes);
  const Case on_device{.name = "opencl", .problem = problem, .peer = opencv_opencl_transpose(kPrimes)};
  for (int round = 0; round < 3; ++round) {
    const Device device(FoundDevice{test_device().handle, test_device().info});
    Session session(device, {});
    session.start({&on_device}).at(0).execution->run(2);
    EXPECT_EQ(session.record(on_device).verification->max_error, 0);
    EXPECT_NO_THROW(DeviceStorage(device, 4).write(0, std::as_bytes(std::span(&round, 1))));
  }
  expect_all_right(opencv_transpose(kPrimes), problem);
}

class Npp : public testing::Test {
  void SetUp() override {
    if (npp_box_blur({}).ways.empty()) GTEST_SKIP() << "built without NPP";
    if (!test_device().info.is_nvidia) GTEST_SKIP() << "it needs an NVIDIA device";
  }
};

TEST_F(Npp, Convolves) { expect_convolutions_right(npp_convolution); }
TEST_F(Npp, Blurs) { expect_boxes_right(npp_box_blur); }

TEST_F(Npp, TruncatingTwiceStaysWithinTwoGreyLevels) {
  for_each_image({Extents::all(3), Extents::all(64), kUneven}, 1, [](const Image& image) {
    expect_all_right(npp_truncating_box_blur(image), box_problem<std::uint8_t>(image, {.absolute = 2}));
  });
}

}  // namespace
}  // namespace clwhy
