#include "workloads/box_blur_float_variants.hpp"

#include "describe/choices.hpp"

namespace clwhy::float_box {
namespace {

constexpr std::size_t kRun = 128;  // outputs between restarts of a running sum
constexpr std::size_t kMaskThatFillsRegisters = 49;
constexpr std::size_t kScanlineGroup = 256;  // about twice the widest mask

// One launch's share of the work: all of it, or one direction of a separable blur.
struct BoxPass {
  Size mask;
  Size size;
  std::size_t pitch;
  const char* from;
  const char* to;

  // `extra` arguments follow the two buffers.
  template <class... Extra>
  [[nodiscard]] Launch start(const char* name, Extra... extra) const {
    return kernel("workloads/box_blur.cl", name)
        .with_defines(mask_defines(mask))
        .with_args(from, to, extra..., as_int(size.width), as_int(size.height), as_int(pitch));
  }
};

BoxPass whole(const Image& image) {
  return {.mask = image.mask(), .size = image.size, .pitch = image.pitch(), .from = "in", .to = "out"};
}

// What the first pass writes: the output's width, and the halo's rows too.
Size between_passes(const Image& image) { return {image.size.width, image.with_halo().height}; }

Buffer rows_between(const Image& image) { return scratch<float>("rows", between_passes(image).count()); }

std::vector<BoxPass> separated(const Image& image) {
  const Size mask = image.mask();
  return {
      {.mask = {mask.width, 1},
       .size = between_passes(image),
       .pitch = image.pitch(),
       .from = "in",
       .to = "rows"},
      {.mask = {1, mask.height}, .size = image.size, .pitch = image.size.width, .from = "rows", .to = "out"}};
}

// Each step of a running sum rounds twice, at the size of the whole sum.
Tolerance running_tolerance(const Image& image, std::size_t steps) {
  return sum_tolerance(static_cast<double>(2 * steps + image.mask().width + image.mask().height), 1);
}

Launch blocked_pass(const BoxPass& pass, Traits traits, const Choice& choice, Size group) {
  const Size block{choice.at("BLOCK_X"), choice.at("BLOCK_Y")};
  const Size copy{choice.at("CACHE_X") + pass.mask.width - 1, block.height + pass.mask.height - 1};
  const LocalBytes staging{group.count() * copy.count() * sizeof(float)};
  return (traits.staged ? pass.start("staged", staging) : pass.start("blocked"))
      .with_defines(as_defines(choice, {{"INTERLEAVED", traits.interleaved ? 1 : 0}}))
      .over(blocks_of(pass.size, block))
      .in_groups_of(group);
}

// The floats that a work-item of the tuned kernel may keep: of 255 registers, or 128 in a larger group.
std::size_t register_budget(std::size_t group) { return group > 256 ? 100 : 200; }

// The shape of the tuned kernel's strips on a GPU.
struct Strips {
  Size mask;
  std::size_t group;
  std::size_t columns;  // of a work-item
  std::size_t batch;

  [[nodiscard]] std::size_t span() const { return group * columns; }
  [[nodiscard]] std::size_t overlap() const {
    return round_up(mask.width - 1, std::max(kSectorFloats, batch));
  }
  [[nodiscard]] std::size_t outputs() const { return span() - overlap(); }
  [[nodiscard]] bool is_mostly_halo() const { return 2 * overlap() > span(); }
  [[nodiscard]] std::size_t local_bytes() const { return 2 * batch * (span() + 4) * sizeof(float); }
  // It keeps the window, and a batch in flight.
  [[nodiscard]] std::size_t floats_kept() const { return (mask.height + 2 * batch) * columns; }
  [[nodiscard]] bool spills() const { return floats_kept() > register_budget(group); }
  bool operator==(const Strips&) const = default;
};

Strips default_strips(const Image& image, const Setup& setup) {
  const Size mask = image.mask();
  // A wide mask needs longer runs across, and a tall one leaves registers for one column only.
  Strips strips{.mask = mask, .group = setup.fit(128), .columns = 2, .batch = mask.width > 17 ? 16U : 8U};
  if (strips.spills() || (mask.height > 33 && !setup.device.is_nvidia))
    std::tie(strips.group, strips.columns) = std::pair(setup.fit(256), 1);
  strips.group = group_for_strip(std::max(image.size.width, strips.overlap()) + strips.overlap(),
                                 strips.columns, strips.group);
  while (strips.is_mostly_halo()) strips.columns *= 2;  // even if they spill
  while (strips.local_bytes() > setup.device.local_bytes && strips.batch > 4) strips.batch /= 2;
  return strips;
}

std::size_t default_rows(const Image& image, const Strips& strips, const Setup& setup) {
  constexpr std::size_t kOtherRegisters = 40;
  const std::size_t across = ceil_div(image.size.width, strips.outputs());
  const std::size_t halo = strips.mask.height - 1;
  // A compute unit's registers then hold few groups, so a wave that is part empty costs much.
  if (strips.mask.height > kMaskThatFillsRegisters) {
    const std::size_t on_a_unit =
        std::max<std::size_t>(kRegistersOfAUnit / strips.group / (strips.floats_kept() + kOtherRegisters), 1);
    return band_rows({across, setup.device.compute_units * on_a_unit, halo / 2, kLongestStrip},
                     image.size.height);
  }
  // Enough rows to pay for the halo, unless that leaves a compute unit without a group.
  const std::size_t paying = std::max<std::size_t>(3 * halo / 2, 1);
  const std::size_t bands = ceil_div(setup.device.compute_units, across);
  return round_up(std::min(paying, ceil_div(image.size.height, bands)), strips.batch);
}

Tunable tuned_for_gpu(const Image& image, const Setup& setup) {
  const Strips usual = default_strips(image, setup);
  const auto launches = [=](const Choice& choice) -> std::vector<Launch> {
    const Strips strips{image.mask(), choice.at("GROUP"), choice.at("COLUMNS"), choice.at("BATCH")};
    if (strips != usual && (strips.spills() || strips.is_mostly_halo())) return {};
    const Size groups = blocks_of(image.size, {strips.outputs(), choice.at("ROWS")});
    // Prefetching slows a short strip down.
    const Define prefetches = choice.at("ROWS") > 8 * strips.batch ? has_ptx(setup) : Define{"HAS_PTX", 0};
    Choice compiled = choice;
    compiled.erase("ROWS");
    Launch launch =
        stencil_kernel(image, "box_blur_gpu.cl", "tuned", {"in", "out"})
            .with_defines(as_defines(compiled, mask_defines(image.mask())))
            .with_defines(
                {{"FLOATS", vector_of("float", strips.columns)}, {"OVERLAP", strips.overlap()}, prefetches})
            .over(Size{groups.width * strips.group, groups.height})
            .in_groups_of(Size{strips.group, 1});
    launch.args.emplace_back(as_int(choice.at("ROWS")));
    return {launch};
  };
  return {.parameters = {starting_at("COLUMNS", usual.columns, {1, 2, 4}),
                         group_parameter("GROUP", usual.group, {64, 128, 256, 512}, setup),
                         starting_at("ROWS", default_rows(image, usual, setup), {8, 16, 32, 64, 128, 256}),
                         starting_at("BATCH", usual.batch, {4, 8, 16})},
          .launches = launches};
}

// On a Xeon a strip's rows should stay in the L2 cache until they leave the mask, so a tall mask gets a
// narrow strip. An EPYC is faster with long rows, whatever the mask.
Tunable tuned_for_cpu(const Box& box) {
  constexpr std::size_t kTallMask = 17;
  const std::size_t columns = box.image.mask().height > kTallMask ? 1024 : 2048;
  const auto launches = [box](const Choice& choice) -> std::vector<Launch> {
    return {box.strips_on_cpu("box_blur_cpu.cl", choice).with_defines(mask_defines(box.image.mask()))};
  };
  return {.parameters = {starting_at("COLUMNS", columns, {1024, 2048, 4096, 8192}),
                         {.name = "ROWS", .values = {kLongestStrip, 128}},
                         streaming(box.image.size.width, kCpuVectorLanes)},
          .launches = launches,
          .rivals = {{{"COLUMNS", 8192}}}};
}

}  // namespace

Case naive(const Box& box, Size group) {
  return launching(box.name("naive"), box.problem,
                   whole(box.image).start("naive").over(box.image.size).in_groups_of(group));
}

Case running_sums(const Box& box, Size group) {
  Case variant{.name = box.name("running_sums"),
               .problem = box.problem,
               .scratch = {rows_between(box.image)},
               .own_tolerance = running_tolerance(box.image, 2 * kRun),  // a run in each pass
               .params = {kGroupAxis(group)}};
  for (const BoxPass& pass : separated(box.image)) {
    const Size run = pass.mask.width == 1 ? Size{1, kRun} : Size{kRun, 1};
    variant.launches.push_back(pass.start("running_sum")
                                   .with_defines({{"RUN", kRun}})
                                   .over(blocks_of(pass.size, run))
                                   .in_groups_of(group));
  }
  return variant;
}

Case scanline(const Setup& setup, const Box& box) {
  const std::size_t halo = box.image.mask().width - 1;
  const std::size_t group = halo < setup.fit(kScanlineGroup) ? setup.fit(kScanlineGroup) : kScanlineGroup;
  const Size strips = blocks_of(box.image.size, {group - halo, kRun});
  Case variant = launching(box.name("scanline"), box.problem,
                           whole(box.image)
                               .start("scanline")
                               .with_defines({{"RUN", kRun}, {"SCANLINE_GROUP", group}})
                               .over(Size{strips.width * group, strips.height})
                               .in_groups_of(Size{group, 1}));
  variant.own_tolerance = running_tolerance(box.image, kRun);
  return variant;
}

Case best_blocks(const Setup& setup, const Box& box, std::string variant, Traits traits) {
  const auto launches = [image = box.image, traits, chosen = setup.group](const Choice& choice) {
    std::vector<Launch> passes;
    if (choice.at("BLOCK_X") % choice.at("CACHE_X") != 0) return passes;
    const Size group = chosen.value_or(Size{choice.at("GROUP"), 1});
    for (const BoxPass& pass : traits.separable ? separated(image) : std::vector{whole(image)})
      passes.push_back(blocked_pass(pass, traits, choice, group));
    return passes;
  };
  // Few values, because every run without a saved winner tries them all.
  const std::vector<Parameter> for_gpu{{.name = "GROUP", .values = {32}},
                                       {.name = "BLOCK_X", .values = {8, 2}},
                                       {.name = "BLOCK_Y", .values = {8, 2}},
                                       {.name = "CACHE_X", .values = {2, 8}}};
  const std::vector<Parameter> for_cpu{{.name = "GROUP", .values = {8}},
                                       {.name = "BLOCK_X", .values = {32, 128}},
                                       {.name = "BLOCK_Y", .values = {8, 32}},
                                       {.name = "CACHE_X", .values = {32, 8}}};
  Case best{.name = box.name(std::move(variant)),
            .problem = box.problem,
            .tunable = {.parameters = setup.gpu_kernels ? for_gpu : for_cpu,
                        .launches = launches,
                        .search = WhenToSearch::unless_saved}};
  if (traits.separable) best.scratch = {rows_between(box.image)};
  const std::vector<std::size_t> group = default_launches(best).front().local;  // the same for every choice
  best.params = {kGroupAxis(Size{group.at(0), group.at(1)})};
  return best;
}

Case fixed_blocks(const Setup& setup, const Box& box, std::string variant, Traits traits) {
  Case fixed = best_blocks(setup, box, std::move(variant), traits);
  fixed.note = to_string(default_choice(fixed.tunable));
  fixed.launches = default_launches(fixed);
  fixed.tunable = {};
  return fixed;
}

Case tuned(const Setup& setup, const Box& box) {
  return {.name = box.name("tuned"),
          .problem = box.problem,
          .tunable = setup.gpu_kernels ? tuned_for_gpu(box.image, setup) : tuned_for_cpu(box),
          .own_tolerance = running_tolerance(box.image, kLongestStrip)};
}

}  // namespace clwhy::float_box
