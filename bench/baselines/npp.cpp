// NPP has many ways to filter an image, and which is the fastest depends on the mask.

#include <nppi_data_exchange_and_initialization.h>
#include <nppi_filtering_functions.h>

#include "baselines/library.hpp"
#include "baselines/npp.hpp"

namespace clwhy {
namespace {

using namespace npp;

// NPP applies its weights in reverse order.
OnCard<float> reversed_weights(Workspace& workspace) {
  const auto weights = view_as<float>(workspace.expected(workspace.buffer("weights")));
  return OnCard(std::vector<float>(weights.rbegin(), weights.rend()));
}

// So it counts their anchor from the far end too, which matters where a side is even.
NppiPoint reversed_anchor(Size mask) { return anchor_of({mask.width - 1, mask.height - 1}); }

OnCard<Npp32s> ones(Size mask) { return OnCard(std::vector<Npp32s>(mask.count(), 1)); }

OnCard<float> equal_weights(Size mask, Size box) {
  return OnCard(std::vector(mask.count(), 1 / static_cast<float>(box.count())));
}

// With a small mask, nppiFilter, FilterRow and FilterColumn never read beyond the region that they write, and
// repeat its edge instead. Their Border forms are as fast, and read the halo, so this border never applies.
constexpr NppiBorderType kBorder = NPP_BORDER_REPLICATE;

// Adds up a row or a column of floats, and divides by the pixels in `box`.
NppStep along_row(Size row, Size box) {
  return step(row, nppiFilterRowBorder_32f_C1R_Ctx, equal_weights(row, box), as_int(row.width),
              reversed_anchor(row).x, kBorder);
}
NppStep along_column(Size column, Size box) {
  return step(column, nppiFilterColumnBorder_32f_C1R_Ctx, equal_weights(column, box), as_int(column.height),
              reversed_anchor(column).y, kBorder);
}

NppStep box_step(Size box, auto* function, auto... rest) {
  return step(box, function, to_npp(box), anchor_of(box), rest...);
}

// It gives wrong results, or faults, for a region that does not start at the source's corner.
Way advanced_box(const Image& image, auto* function) {
  const auto steps = [=](Workspace&) {
    if (image.with_halo().count() >= std::numeric_limits<int>::max() / sizeof(float))
      throw Unsupported("NPP's scratch buffer holds up to 2 GiB");
    int bytes = 0;
    require_success(nppiFilterBoxBorderAdvancedGetDeviceBufferSize(to_npp(image.with_halo()), 1, &bytes));
    return std::vector{box_step(image.mask(), function, kBorder, OnCard<Npp8u>(bytes))};
  };
  return way("nppiFilterBoxBorderAdvanced", image, steps, Region::with_halo);
}

void add_low_pass(std::vector<Way>& ways, const Image& image, auto* function) {
  const Size box = image.mask();
  if (box != Size{3, 3} && box != Size{5, 5}) return;
  const NppiMaskSize fixed = box.width == 3 ? NPP_MASK_SIZE_3_X_3 : NPP_MASK_SIZE_5_X_5;
  ways.push_back(way("nppiFilterLowPassBorder", image,
                     [=](Workspace&) { return std::vector{step(box, function, fixed, kBorder)}; }));
}

// For a larger box, a filter of equal weights is several times slower than two passes.
bool is_small(Size box) { return box.count() <= 17 * 17; }

std::vector<Way> float_box_ways(const Image& image) {
  const Size box = image.mask();
  const Size row{box.width, 1};
  const Size column{1, box.height};
  std::vector<Way> ways;
  const auto add = [&](const char* name, auto steps) {
    ways.push_back(way(name, image, [=](Workspace&) { return steps(); }));
  };
  add("nppiFilterRowBorder + ColumnBorder", [=] {
    return std::vector{along_row(row, row), along_column(column, column)};
  });
  add("nppiFilterBox along rows, then columns", [=] {
    return std::vector{box_step(row, nppiFilterBox_32f_C1R_Ctx), box_step(column, nppiFilterBox_32f_C1R_Ctx)};
  });
  add("nppiFilterBox", [=] { return std::vector{box_step(box, nppiFilterBox_32f_C1R_Ctx)}; });
  add("nppiFilterBoxBorder",
      [=] { return std::vector{box_step(box, nppiFilterBoxBorder_32f_C1R_Ctx, kBorder)}; });
  if (is_small(box)) {
    add("nppiFilterBorder", [=] {
      return std::vector{step(box, nppiFilterBorder_32f_C1R_Ctx, equal_weights(box, box), to_npp(box),
                              reversed_anchor(box), kBorder)};
    });
  }
  add_low_pass(ways, image, nppiFilterLowPassBorder_32f_C1R_Ctx);
  // Its error does not shrink with the box, and exceeds the tolerance of a small one.
  if (!is_small(box)) ways.push_back(advanced_box(image, nppiFilterBoxBorderAdvanced_32f_C1R_Ctx));
  return ways;
}

// NPP's 8-bit filters truncate. To stay within one grey level, two passes go through floats.
std::vector<Way> byte_box_ways(const Image& image) {
  const Size box = image.mask();
  const Size row{box.width, 1};
  const Size column{1, box.height};
  const NppStep to_bytes = step({1, 1}, nppiConvert_32f8u_C1R_Ctx, NPP_RND_NEAR);
  std::vector<Way> ways;
  const auto add = [&](const char* name, auto steps) {
    ways.push_back(way(name, image, [=](Workspace&) { return steps(); }));
  };
  add("nppiSumWindowRow + FilterColumnBorder + Convert", [=] {
    return std::vector{step(row, nppiSumWindowRow_8u32f_C1R_Ctx, as_int(row.width), anchor_of(row).x),
                       along_column(column, box), to_bytes};
  });
  add("nppiSumWindowColumn + FilterRowBorder + Convert", [=] {
    return std::vector{
        step(column, nppiSumWindowColumn_8u32f_C1R_Ctx, as_int(column.height), anchor_of(column).y),
        along_row(row, box), to_bytes};
  });
  add("nppiConvert + FilterRowBorder + ColumnBorder + Convert", [=] {
    return std::vector{step({1, 1}, nppiConvert_8u32f_C1R_Ctx), along_row(row, row),
                       along_column(column, column), to_bytes};
  });
  add("nppiFilterBox", [=] { return std::vector{box_step(box, nppiFilterBox_8u_C1R_Ctx)}; });
  add("nppiFilterBoxBorder",
      [=] { return std::vector{box_step(box, nppiFilterBoxBorder_8u_C1R_Ctx, kBorder)}; });
  if (is_small(box)) {
    add("nppiFilterBorder", [=] {
      return std::vector{step(box, nppiFilterBorder_8u_C1R_Ctx, ones(box), to_npp(box), reversed_anchor(box),
                              as_int(box.count()), kBorder)};
    });
    add("nppiFilterBorder32f", [=] {
      return std::vector{step(box, nppiFilterBorder32f_8u_C1R_Ctx, equal_weights(box, box), to_npp(box),
                              reversed_anchor(box), kBorder)};
    });
  }
  add_low_pass(ways, image, nppiFilterLowPassBorder_8u_C1R_Ctx);
  ways.push_back(advanced_box(image, nppiFilterBoxBorderAdvanced_8u_C1R_Ctx));
  return ways;
}

Peer npp_convolution(const Image& image) {
  const Size mask = image.mask();
  const auto calling = [mask](auto* function, auto... rest) {
    return [=](Workspace& workspace) {
      return std::vector{
          step(mask, function, reversed_weights(workspace), to_npp(mask), reversed_anchor(mask), rest...)};
    };
  };
  const Region region = mask.width <= 5 ? Region::with_halo : Region::interior;  // see kBorder
  return fastest_of({way("nppiFilterBorder", image, calling(nppiFilterBorder_32f_C1R_Ctx, kBorder)),
                     way("nppiFilter", image, calling(nppiFilter_32f_C1R_Ctx), region)});
}

Peer npp_box_blur(const Image& image) {
  return fastest_of(image.pixel_bytes == 1 ? byte_box_ways(image) : float_box_ways(image));
}

Peer npp_truncating_box_blur(const Image& image) {
  const Size row{image.mask().width, 1};
  const Size column{1, image.mask().height};
  const auto float_weights = [=](Workspace&) {
    return std::vector{step(row, nppiFilterRowBorder32f_8u_C1R_Ctx, equal_weights(row, row),
                            as_int(row.width), reversed_anchor(row).x, kBorder),
                       step(column, nppiFilterColumnBorder32f_8u_C1R_Ctx, equal_weights(column, column),
                            as_int(column.height), reversed_anchor(column).y, kBorder)};
  };
  const auto integer_weights = [=](Workspace&) {
    const int width = as_int(row.width);
    const int height = as_int(column.height);
    return std::vector{
        step(row, nppiFilterRowBorder_8u_C1R_Ctx, ones(row), width, reversed_anchor(row).x, width, kBorder),
        step(column, nppiFilterColumnBorder_8u_C1R_Ctx, ones(column), height, reversed_anchor(column).y,
             height, kBorder)};
  };
  return fastest_of({way("nppiFilterRowBorder32f + ColumnBorder32f", image, float_weights),
                     way("nppiFilterRowBorder + ColumnBorder", image, integer_weights)});
}

}  // namespace

const Library clwhy_library{
    .convolution = npp_convolution, .box_blur = npp_box_blur, .truncating_box_blur = npp_truncating_box_blur};

}  // namespace clwhy
