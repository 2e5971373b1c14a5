#include "workloads/box_blur.hpp"

#include "common/comparisons.hpp"
#include "harness/probes.hpp"
#include "peers/peers.hpp"

namespace clwhy {
namespace {

template <class Pixel>
ProblemPtr make_problem(const Image& image, Tolerance tolerance) {
  const auto reference = [image](const Arrays& arrays) {
    reference::box_blur(stencil_of(image), arrays.get<Pixel>("in"), arrays.get<Pixel>("out"));
  };
  // Floats are positive, like pixels, so that a running sum's error has nothing to cancel against.
  return share(
      {.buffers = {input<Pixel>("in", image.input_count(), 0, 1), output<Pixel>("out", image.size.count())},
       .reference = reference,
       .tolerance = tolerance,
       .useful_bytes = image.useful_bytes()});
}

void describe(Suite& suite) {
  describe_float_boxes(suite);
  describe_byte_boxes(suite);
}

const Fixture fixture("BoxBlur", describe);

}  // namespace

Box::Box(const Image& layout)
    : image(layout),
      problem(image.pixel_bytes == 1
                  ? make_problem<std::uint8_t>(image, {})
                  : make_problem<float>(image, sum_tolerance(static_cast<double>(image.mask().count()), 1))) {
}

std::string Box::name(const std::string& variant) const {
  const Extents& halo = image.halo;
  return fmt::format("{}/type:{}/size:{}/radius:{}", variant, image.pixel_bytes == 1 ? "u8" : "f32",
                     image.size.text(),
                     halo.is_even() ? std::to_string(halo.left)
                                    : fmt::format("{},{},{},{}", halo.left, halo.right, halo.up, halo.down));
}

std::vector<Define> Box::mask_defines() const {
  return {{"MASK_X", image.mask().width}, {"MASK_Y", image.mask().height}};
}

Tunable Box::tuned_for_cpu() const {
  const auto launches = [box = *this](const Choice& choice) -> std::vector<Launch> {
    std::vector<Define> defines = as_defines(choice, box.mask_defines());
    defines.emplace_back("BYTES", box.image.pixel_bytes == 1 ? 1 : 0);
    const Size range = blocks_of(box.image.size, {choice.at("COLUMNS"), choice.at("ROWS")});
    return {stencil_launch(box.image, "box_blur_cpu.cl", "tuned", defines, {"in", "out"}, range, {1, 1})};
  };
  const Parameter stream{
      "STREAM", image.size.width % 16 == 0 ? std::vector<std::size_t>{1, 0} : std::vector<std::size_t>{0}};
  return {{starting_at("COLUMNS",
                       image.pixel_bytes == 1     ? 4096
                       : image.mask().height > 17 ? 1024
                                                  : 2048,
                       {1024, 2048, 4096, 8192}),
           starting_at("ROWS", image.pixel_bytes == 1 ? 128 : 512, {128, 512}), stream},
          launches};
}

void add_rivals(Suite& suite, const Box& box, const Case& tuned) {
  const auto add = [&](const std::string& variant, const Peer& peer, const std::string& in_words) {
    Case rival{.name = box.name(variant), .problem = box.problem, .peer = peer};
    if (box.image.pixel_bytes == 1) {
      rival.own_tolerance = {.absolute = 1};
      rival.note = "may round differently, so one grey level is allowed";
    }
    add_rival(suite, tuned, rival, in_words);
  };
  add("peer_npp", npp_box_blur(box.image), "NPP's box filter");
  // A second a run, and no rival to a GPU.
  if (!suite.device().is_gpu || suite.settings().size)
    add("peer_opencv", opencv_box_blur(box.image), "OpenCV's blur on the host");
  const auto bytes = static_cast<std::size_t>(box.image.useful_bytes() / 2);
  add_rival(suite, tuned, copy_probe(suite.settings(), box.name("copy"), bytes), "a copy of the same bytes");
}

}  // namespace clwhy
