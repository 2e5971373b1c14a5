// Thread coarsening: each work-item computes a block of outputs, so that the loads which they share are made
// once, and those which are adjacent become one. Work-items that do not wait for each other can run in any
// order, so this needs no more than that.
#include <algorithm>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/analysis/variation.hpp"
#include "diagnose/why/transforms/block_writer.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/group_shapes.hpp"
#include "diagnose/why/transforms/inlining.hpp"
#include "diagnose/why/transforms/open_launch.hpp"

namespace clwhy::why {
namespace {

// Along which dimensions neighbouring work-items load the same elements.
struct Sharing {
  Dimensions same;     // in the same iteration of a loop
  Dimensions shifted;  // in another iteration, or at another place in the source
  Dimensions crossed;  // the same along this one, and not along the other, as in a matrix product
  bool is_unclear = false;
  Nodes loads;
  std::size_t narrowest = 16;  // of all accesses, in bytes
};

Polynomial stride_along(std::size_t side, const Polynomial& index) {
  return index.factor_of(query_symbol("get_global_id", side)) +
         index.factor_of(query_symbol("get_local_id", side));
}

Sharing sharing_in(const Workpiece& piece) {
  const Values& values = piece.values;
  const Variation variation(values, Variation::Among::launch, branches_of(piece));
  Sharing found;
  for (const Access& load : piece.kernel.accesses()) {
    found.narrowest = std::min(found.narrowest, load.bytes);
    const std::optional<Address> address = values.address_of(load);
    const Polynomial index = address ? values.roughly(address->index) : 0;
    const bool is_repeated =
        load.node->enclosing(Kind::loop) != nullptr || !is_within(*load.node, piece.function);
    for (std::size_t side = 0; side < piece.launch.global.size() && !load.stores; ++side) {
      const Polynomial stride = stride_along(side, index);
      const auto is_counter = [&](const std::string& symbol) {
        return values.source_of(symbol).kind == Kind::variable && !values.is_steady(symbol) &&
               (index.factor_of(symbol) == stride || index.factor_of(symbol) == 0 - stride);
      };
      const auto is_next = [&](const Access& other) {
        const std::optional<Address> next = values.address_of(other);
        return next && next->base == address->base && values.roughly(next->index) - index == stride;
      };
      const Dimensions varies = variation.of(*load.node);
      const bool is_same = is_repeated && !varies[side] && stride == 0;
      const bool is_shifted = stride != 0 && (std::ranges::any_of(index.symbols(), is_counter) ||
                                              std::ranges::any_of(piece.kernel.accesses(), is_next));
      // A helper's address is often past analysis, and then mostly that of a neighbour.
      found.is_unclear |=
          is_repeated && !is_within(*load.node, piece.function) && stride_along(0, index) == 0;
      found.same[side] = found.same[side] || is_same;
      found.crossed[side] = found.crossed[side] || (is_same && side < 2 && varies[1 - side]);
      found.shifted[side] = found.shifted[side] || is_shifted;
      if (is_same || is_shifted) found.loads.push_back(load.node);
    }
  }
  // Images have no addresses, and a loop over one nearly always reads a neighbourhood.
  for (const Node* read : piece.kernel.find(
           [](const Node& node) { return reads_image(node) && node.enclosing(Kind::loop) != nullptr; })) {
    found.shifted = 3;
    found.loads.push_back(read);
  }
  return found;
}

std::vector<OutputBlock> product_blocks(const Workpiece& piece) {
  constexpr std::size_t kOutputsOfAGroup = 4096;
  std::vector<OutputBlock> blocks{
      {{4, 4}, {16, 16}}, {{4, 8}, {16, 16}}, {{8, 8}, {16, 16}}, {{8, 8}, {16, 8}}, {{1, 8}, {64, 2}}};
  // Even the smallest of those would leave compute units without a group.
  if (product(piece.sides()) < kOutputsOfAGroup * piece.device().compute_units)
    blocks.insert(blocks.end(), {{{2, 4}, {16, 16}}, {{2, 4}, {16, 8}}});
  return blocks;
}

std::vector<OutputBlock> flat_blocks(const Sharing& sharing, const Workpiece& piece) {
  const std::size_t lanes = std::max<std::size_t>(16 / std::max<std::size_t>(sharing.narrowest, 1), 4);
  const bool shares = sharing.same.any() || sharing.shifted.any();
  const bool is_flat = piece.launch.global.size() == 1;
  if (piece.device().is_cpu) {
    if (is_flat) return {{{16}, {64}, true}, {{4}, {64}, true}};
    if (!shares) return {{{16, 1}, {16, 4}, true}, {{8, 8}, {8, 8}, true}};
    return {{{16, 4}, {4, 4}, true}, {{16, 1}, {16, 4}, true}, {{1, 4}, {64, 1}, true}};
  }
  // Work-items that lie an odd number of elements apart load from different banks of the cache.
  if (is_flat && sharing.shifted.any()) return {{{4}, {128}, true}, {{7}, {128}, true}, {{4}, {128}}};
  if (is_flat)
    return shares ? std::vector<OutputBlock>{{{2}, {128}}, {{4}, {128}}, {{8}, {64}}}
                  : std::vector<OutputBlock>{{{lanes}, {256}, true}, {{4}, {256}}};
  if (sharing.shifted == 1 && !sharing.is_unclear)
    return {
        {{1, 4}, {32, 4}, true}, {{4, 1}, {32, 4}, true}, {{7, 1}, {32, 4}, true}, {{4, 4}, {32, 4}, true}};
  if (sharing.shifted.any() || (sharing.is_unclear && sharing.crossed.count() < 2))
    return {{{1, 4}, {32, 4}, true},
            {{1, 8}, {32, 4}, true},
            {{1, 16}, {64, 2}, true},
            {{4, 1}, {32, 4}, true},
            {{4, 4}, {32, 4}, true}};
  if (sharing.crossed.count() == 2) return product_blocks(piece);
  if (shares && sharing.same[1]) return {{{1, 4}, {32, 4}}, {{1, 8}, {32, 4}}, {{4, 4}, {32, 4}}};
  if (shares) return {{{4, 1}, {32, 4}}, {{8, 1}, {32, 4}}};
  return {{{1, 4}, {32, 8}}, {{2, 8}, {32, 8}}, {{lanes, 1}, {64, 4}, true}};
}

// Those that reach along the third dimension.
std::vector<OutputBlock> deep_blocks(const Sharing& sharing, const Workpiece& piece) {
  if (piece.launch.global.size() < 3 || (!sharing.same[2] && !sharing.shifted[2])) return {};
  if (piece.device().is_cpu) return {{{16, 1, 4}, {4, 4, 1}, true}};
  const Sides group{32, 4, 1};
  if (sharing.shifted[2]) return {{{1, 1, 8}, group, true}, {{1, 2, 4}, group, true}};
  if (sharing.shifted[1]) return {{{1, 4, 4}, group, true}, {{1, 8, 8}, group, true}};
  return {{{1, 1, 8}, group}, {{1, 4, 4}, group}};
}

std::vector<OutputBlock> blocks_for(const Sharing& sharing, const Workpiece& piece) {
  std::vector<OutputBlock> blocks = flat_blocks(sharing, piece);
  std::ranges::copy(deep_blocks(sharing, piece), std::back_inserter(blocks));
  const OutputBlock first = blocks.front();
  for (OutputBlock& block : blocks) block.skips_borders = block.are_adjacent;
  // One keeps its tests, in case the edge is too slow or they cannot be taken out.
  if (first.are_adjacent && sharing.shifted.any()) blocks.push_back(first);
  return blocks;
}

std::vector<Offer> offer_to_coarsen(const Workpiece& piece) {
  if (piece.has_taken(kCoarsen) || piece.has_taken(kSplit) || piece.has_taken(kPrivatise)) return {};
  const Sharing sharing = sharing_in(piece);
  Nodes accesses;
  for (const Access& access : piece.kernel.accesses()) accesses.push_back(access.node);
  const Places places = piece.places_of(sharing.loads.empty() ? accesses : sharing.loads);
  const bool has_rolled_loop = std::ranges::any_of(sharing.loads, [](const Node* load) {
    const Node* loop = load->enclosing(Kind::loop);
    return loop != nullptr && loop->outer == loop->span;
  });
  Offer offer;
  for (const OutputBlock& block : blocks_for(sharing, piece)) {
    const fact::OneOutputEach facts{piece.original.launch().kernel, block.outputs, !sharing.loads.empty(),
                                    sharing.narrowest};
    Sides settings{block.skips_borders ? 2U : block.are_adjacent ? 1U : 0U};
    for (const Sides& sides : {block.outputs, within_limits(block.group, piece.device())})
      settings.insert(settings.end(), sides.begin(), sides.end());
    offer.steps.push_back({facts.shares_loads ? Cause::repeated_loads : Cause::narrow_accesses,
                           facts,
                           places,
                           {},
                           settings,
                           block.are_adjacent && has_rolled_loop});
  }
  return {offer};
}

void coarsen(const Step& step, const Workpiece& piece, Draft& draft) {
  const auto middle = step.settings.begin() + 1 + std::ssize(step.settings) / 2;
  const OutputBlock block{{step.settings.begin() + 1, middle},
                          {middle, step.settings.end()},
                          step.settings[0] != 0,
                          false,
                          step.settings[0] == 2};
  const std::size_t dimensions = piece.launch.global.size();
  if (block.outputs.size() != dimensions && block.outputs.size() != std::min<std::size_t>(dimensions, 2))
    throw Unsupported("the launch has other dimensions now");
  need_plain_form(piece);
  if (block.skips_borders) need_inlined_borders(piece);
  write_blocks(block, piece, draft);
}

}  // namespace

const Transform kCoarsen{.name = "coarsen",
                         .offers = offer_to_coarsen,
                         .apply = coarsen,
                         .opens_the_way = true,
                         .restructures = true,
                         .reads_indices = true};

}  // namespace clwhy::why
