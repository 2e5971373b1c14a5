// Is an image faster to read than a buffer?
#include "parts/effect.hpp"

namespace clwhy {
namespace {

void read_rows(Size /*size*/, std::span<float> in, std::span<float> out) {
  std::ranges::copy(in, out.begin());
}

void read_columns(Size size, std::span<float> in, std::span<float> out) {
  for (std::size_t y = 0; y < size.height; ++y) {
    for (std::size_t x = 0; x < size.width; ++x) out[x * size.height + y] = in[y * size.width + x];
  }
}

void read_windows(Size size, std::span<float> in, std::span<float> out) {
  const auto before = [](std::size_t at) { return at - (at > 0 ? 1 : 0); };
  for (std::size_t y = 0; y < size.height; ++y) {
    for (std::size_t x = 0; x < size.width; ++x) {
      float& largest = out[y * size.width + x] = in[y * size.width + x];
      for (const std::size_t row : {before(y), y, std::min(y + 1, size.height - 1)}) {
        const float* pixels = &in[row * size.width];
        largest = std::max({largest, pixels[before(x)], pixels[x], pixels[std::min(x + 1, size.width - 1)]});
      }
    }
  }
}

struct Pattern {
  std::string name;
  void (*rule)(Size, std::span<float>, std::span<float>);
  const char* words;
  const char* why_faster;  // on a GPU
};

void add_pattern(Suite& suite, Size size, const Pattern& pattern) {
  const Size group = suite.group({.width = kUsualGroup});
  const auto add = [&](const std::string& memory) {
    const bool is_image = memory == "image";
    const Buffer in = input<float>("in", size.count());
    const Problem problem =
        in_to_out<float>(is_image ? as_image(in, {.sides = {size.width, size.height}}) : in, size.count(),
                         std::bind_front(pattern.rule, size));
    return suite.add({.name = {memory, {Axis{.name = "by"}(pattern.name)}},
                      .problem = sized_as_image(problem, size, group),
                      .launches = {kernel("effects/image_access.cl", pattern.name)
                                       .with_defines({{"FROM_IMAGE", is_image ? 1 : 0}})
                                       .with_args("in", "out", as_int(size.width), as_int(size.height))
                                       .over(pattern.name == "columns" ? Size{size.height, size.width} : size)
                                       .in_groups_of(group)},
                      .skip = is_image && !suite.device().has_images ? "the device has no images" : ""});
  };
  suite.compare(
      {.control = add("buffer"),
       .treatment = add("image"),
       .change = fmt::format("Image vs buffer, read {}", pattern.words),
       .if_slower =
           {.on_cpu =
                "there is no texture unit, so each read decodes the format and the sampler in software"},
       .if_faster = {.on_gpu = pattern.why_faster}});
}

void describe(Suite& suite) {
  // No power of two, whose columns would also meet in a few of the cache's sets.
  const Size size = size_for(suite, {.gpu = {8000, 4000}, .cpu = {1000, 520}, .quick = Size{250, 260}});
  add_pattern(suite, size, {.name = "rows", .rule = read_rows, .words = "by rows", .why_faster = ""});
  add_pattern(suite, size,
              {.name = "columns",
               .rule = read_columns,
               .words = "by columns",
               .why_faster = "an image is stored in tiles, so a column's pixels lie close together too"});
  add_pattern(suite, size,
              {.name = "window",
               .rule = read_windows,
               .words = "through a 3x3 window",
               .why_faster = "the texture unit computes the addresses, clamps them and caches the pixels"});
}

const Fixture fixture("ImageAccess", describe,
                      {.variants = {{.name = "buffer", .description = "floats read through a global pointer"},
                                    {.name = "image",
                                     .description = "the same floats, read from a one-channel image"}}});

}  // namespace
}  // namespace clwhy
