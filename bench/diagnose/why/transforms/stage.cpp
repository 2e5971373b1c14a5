// Passes tiles through local memory: those of a loop's accesses, if the group shares them or they run across
// rows, and that of a last store which runs across rows. The group then moves each tile along memory, and
// touches just the elements that its work-items did before.
#include <algorithm>
#include <cmath>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/transforms/block_writer.hpp"
#include "diagnose/why/transforms/chunks.hpp"
#include "diagnose/why/transforms/group_shapes.hpp"
#include "diagnose/why/transforms/layout.hpp"
#include "diagnose/why/transforms/open_launch.hpp"
#include "diagnose/why/transforms/preparations.hpp"
#include "diagnose/why/transforms/tile.hpp"

namespace clwhy::why {
namespace {

// Settings: the iterations per tile, or 0 for the last store; whether the loop is one that stores; and the
// group, for a kernel that requires none yet.
constexpr std::size_t kVectorBytes = 16;
constexpr std::size_t kDeepestUnrolled = 32;

// Unrolled whole, a deep tile takes a compiler minutes.
std::string depth_loop(const std::string& counter, const std::string& count, std::size_t depth) {
  std::string head = unrolled_loop(counter, count);
  return depth <= kDeepestUnrolled ? head : head.insert(head.find('\n'), " 4");
}

std::string barrier(bool orders_global_memory) {
  return orders_global_memory ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"
                              : "barrier(CLK_LOCAL_MEM_FENCE);\n";
}

class Stager {
 public:
  explicit Stager(const Workpiece& piece)
      : piece_(piece),
        values_(piece.values),
        group_(required_group(piece, Editor(piece.program, piece.outline))),
        variation_(values_, Variation::Among::group,
                   group_.empty() ? branches_of(piece) : std::set<const Node*>{}) {
    if (!group_.empty()) group_.resize(piece.launch.local.size());
  }

  [[nodiscard]] bool has_group() const { return !group_.empty(); }

  // Those of the outermost loop that has any worth staging.
  [[nodiscard]] std::pair<const Node*, std::vector<Tile>> loop_tiles(bool stores) const {
    for (const Node* loop : nodes_in(piece_.function, is_loop)) {
      const std::optional<LoopRange> range = values_.range_of(*loop);
      if (!range || range->step != nullptr || has_side_effects(*loop, piece_.kernel) != stores ||
          loop->has([](const Node& node) { return node.kind == Kind::jump; }) ||
          piece_.counts_outputs(*loop) || !is_run_by_all(*loop))
        continue;
      std::vector<Tile> tiles;
      for (const Access* access : accesses_in(loop->body(), piece_.kernel)) {
        const auto moves = [&](const Node& part) {
          return piece_.kernel.depends_on(
              part, [&](const Node& node) { return node.declaration == range->counter->name_at; });
        };
        if (!is_within(*access->node, loop->body()) || std::ranges::none_of(access->node->children, moves) ||
            (access->stores && access->node->enclosing(Kind::loop) != loop))
          continue;
        const std::optional<Tile> tile = tile_of(*access, *loop, true);
        if (tile && (is_shared(*tile) ? !access->stores : is_across_rows(*tile, *loop)))
          tiles.push_back(*tile);
      }
      if (!tiles.empty()) return {loop, std::move(tiles)};
    }
    return {};
  }

  [[nodiscard]] std::optional<Tile> store_tile() const {
    for (const Access& store : piece_.kernel.accesses()) {
      const Node& statement = *store.node->parent;
      if (!store.stores || !statement.is(Kind::assignment, "=") || !is_within(statement, piece_.function) ||
          &statement_around(statement) != &statement)
        continue;
      const Node& last = piece_.function.body().children.back();
      const auto is_parallel = [&](const Node* loop) { return piece_.counts_outputs(*loop); };
      if (!is_within(statement, last)) continue;
      if (has_group() &&
          (!is_run_by_all(last) || !jumps_out_of(last).empty() ||
           !std::ranges::all_of(nodes_in(last, is_loop), is_parallel) ||
           accesses_in(last, piece_.kernel).size() != 1 + accesses_in(statement[1], piece_.kernel).size()))
        continue;
      const std::optional<Tile> tile = tile_of(store, has_group() ? last : statement, false);
      if (tile && piece_.launch.global.size() > 1 && tile->stride_along(0) > 1 && tile->stride_along(1) == 1)
        return tile;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_shared(const Tile& tile) const {
    for (std::size_t side = 0; side < std::min<std::size_t>(piece_.launch.global.size(), 2); ++side) {
      if (!tile.varies_along()[side] && (!has_group() || group_[side] != "1")) return true;
    }
    return false;
  }

  void stage_loop(std::size_t depth, bool stores, Draft& draft) const;
  void stage_store(Draft& draft) const;

 private:
  // Before it requires a group, its guards will become clamps.
  [[nodiscard]] bool is_run_by_all(const Node& statement) const {
    Dimensions differing = has_group() ? variation_.of_reaching(statement) : 0;
    if (is_loop(statement))
      differing |= has_group() ? variation_.of_decision(statement) | variation_.of(statement[kLoopStart]) : 0;
    for (std::size_t side = 0; side < group_.size(); ++side)
      differing[side] = differing[side] && group_[side] != "1";
    return differing.none();
  }

  [[nodiscard]] std::optional<Tile> tile_of(const Access& access, const Node& scope, bool has_depth) const {
    try {
      return Tile(access, scope, has_depth, piece_, variation_, group_);
    } catch (const Unsupported&) {
      return std::nullopt;  // it stays in global memory
    }
  }

  [[nodiscard]] static bool is_across_rows(const Tile& tile, const Node& loop) {
    return tile.stride_along(loop) == 1 && tile.stride_along(0) > 1;
  }

  // An element that one work-item writes may now be reached by another of its group.
  [[nodiscard]] bool may_meet_another(const Access& moved) const {
    return std::ranges::any_of(piece_.kernel.accesses(), [&](const Access& other) {
      const auto& [store, load] = moved.stores ? std::tie(moved, other) : std::tie(other, moved);
      return &other != &moved && store.stores &&
             (share_a_target(store, load) ||
              !pointers_to_tell_apart(store, load, values_, piece_.sides()).empty());
    });
  }

  void require_room(std::size_t bytes) const {
    for (const Node* variable : nodes_in(piece_.function, [](const Node& node) {
           return node.kind == Kind::variable && node.type.space == AddressSpace::local;
         }))
      bytes += variable->type.bytes;
    if (bytes > piece_.device().local_bytes)
      throw Unsupported("its tiles need more local memory than the device has");
  }

  const Workpiece& piece_;
  const Values& values_;
  Texts group_;
  Variation variation_;
};

void Stager::stage_loop(std::size_t depth, bool stores, Draft& draft) const {
  const auto [loop, tiles] = loop_tiles(stores);
  if (tiles.empty())
    throw Unsupported("no loop that the whole group runs has loads that it shares, or that run across rows");
  Accesses moved;
  for (const Tile& tile : tiles) moved.push_back(&tile.access());
  const Provisos provisos = stores ? require_movable(moved, *loop, values_) : Provisos{};
  need_testable(provisos, piece_);
  Editor& editor = draft.editor;
  const std::string depths = draft.global_name("DEPTH");
  const std::string lane = draft.local_name("lane");
  const std::string at = draft.shared_name("depth");
  const Chunks chunks(*loop, depths, at, piece_, draft);
  std::string declarations;
  std::string loads;
  std::string written;
  std::map<const Node*, std::string> reads;
  std::size_t bytes = 0;
  for (const Tile& tile : tiles) {
    const Access& access = tile.access();
    const Tile* twin = &*std::ranges::find_if(tiles, [&](const Tile& other) {
      return &other == &tile ||
             (!access.stores && !other.access().stores && values_.address_of(access) &&
              values_.address_of(other.access()) == values_.address_of(access) &&
              other.access().node->enclosing(Kind::loop) == access.node->enclosing(Kind::loop) &&
              other.conditions() == tile.conditions());
    });
    if (twin != &tile) {
      reads[access.node] = reads.at(twin->access().node);
      continue;
    }
    // A work-item's own elements lie side by side, so that it reads them as vectors. The padding spreads a
    // column over the banks, and keeps those vectors aligned.
    std::vector<TileAxis> axes = tile.axes();
    const bool has_vectors =
        !axes.empty() && axes.back().loop != nullptr && axes.back().length * access.bytes % kVectorBytes == 0;
    const bool is_loaded_by_columns =
        !axes.empty() && tile.stride_along(*loop) < std::ranges::min(axes, {}, &TileAxis::stride).stride;
    const std::size_t pad = !is_loaded_by_columns ? 0
                            : has_vectors         ? std::max<std::size_t>(kVectorBytes / access.bytes, 1)
                                                  : 1;
    const std::string name = draft.local_name(access.target().name() + "_tile");
    const auto element = [&](const std::string& row, const Texts& positions) {
      return fmt::format("{}[{}]{}", name, row, axes.empty() ? "" : "[" + flat_index(axes, positions) + "]");
    };
    declarations += fmt::format(
        "local {} {}[{}]{}{};\n", element_text(*access.target().declaration, editor), name, depths,
        axes.empty() ? "" : fmt::format("[{}{}]", size_text(axes), pad == 0 ? "" : fmt::format(" + {}", pad)),
        has_vectors ? " __attribute__((aligned(16)))" : "");
    bytes += depth * (tile.elements() + pad) * access.bytes;
    Texts own;
    for (const TileAxis& axis : axes) own.push_back(tile.own_position(axis));
    reads[access.node] = element(at, own);
    std::vector<TileAxis> with_depth = axes;
    with_depth.push_back({loop, 0, depth, depths, tile.stride_along(*loop)});
    for (const bool is_store : {false, true}) {
      if (!(is_store ? access.stores : access.loads)) continue;
      (is_store ? written : loads) += tile.shared_loop(
          with_depth, lane, chunks.counter(), draft, [&](const Texts& positions, const std::string& place) {
            const std::string own_element = element(positions.back(), positions);
            return fmt::format("{} = {};\n", is_store ? place : own_element, is_store ? own_element : place);
          });
    }
  }
  require_room(bytes);
  const bool meets_a_store =
      stores || std::ranges::any_of(accesses_in(*loop, piece_.kernel),
                                    [&](const Access* load) { return may_meet_another(*load); });
  const std::string wait = barrier(meets_a_store);
  const std::string each =
      wait +
      (loads.empty() ? "" : comment("The group loads the tiles together, along memory.") + loads + wait) +
      block(depth_loop(at, depths, depth),
            chunks.counter() + body_lines(loop->body(), editor, replacing(reads))) +
      (written.empty() ? "" : wait + comment("The group stores the tiles together, along memory.") + written);
  editor.replace_statement(
      *loop, chunks.lines(each, provisos, "The iterations that fill no tile.") + (meets_a_store ? wait : ""));
  editor.insert_above(piece_.function, define_line(depths, depth, "iterations per tile"));
  editor.start_body(piece_.function,
                    declarations + fmt::format("const uint {} = {};\n", lane, lane_text(group_)));
}

void Stager::stage_store(Draft& draft) const {
  const std::optional<Tile> tile = store_tile();
  if (!tile) throw Unsupported("it does not end in a store that runs across rows");
  Editor& editor = draft.editor;
  const Access& store = tile->access();
  const Node& last = piece_.function.body().children.back();
  // Work-items along dimension 0 fill a row, which is padded.
  std::vector<TileAxis> axes = tile->axes();
  std::ranges::reverse(axes);
  const auto along_rows = std::ranges::stable_partition(axes, [](const TileAxis& axis) {
    return !std::isinf(axis.stride) && axis.stride < 4096 && !(axis.loop == nullptr && axis.dimension == 0);
  });
  const std::vector<TileAxis> rows(axes.begin(), along_rows.begin());
  const std::vector<TileAxis> columns(along_rows.begin(), along_rows.end());
  const std::size_t ids = std::ranges::count(axes, nullptr, &TileAxis::loop);
  if (ids != group_.size() - std::ranges::count(group_, "1"))
    throw Unsupported("several work-items store one element");
  require_room((tile->elements() + tile->elements() / axes.back().length) * store.bytes);
  const std::string name = draft.local_name(store.target().name() + "_tile");
  const std::string lane = draft.local_name("lane");
  const auto element = [&](const Texts& positions) {
    return fmt::format("{}[{}][{}]", name, flat_index(rows, positions),
                       flat_index(columns, {positions.begin() + std::ssize(rows), positions.end()}));
  };
  Texts own;
  for (const TileAxis& axis : axes) own.push_back(tile->own_position(axis));
  const std::string stores =
      tile->shared_loop(axes, lane, "", draft, [&](const Texts& positions, const std::string& access) {
        return fmt::format("{} = {};\n", access, element(positions));
      });
  editor.replace_statement(last, editor.lines_of(last, replacing({{store.node, element(own)}}), false) +
                                     barrier(may_meet_another(store)) +
                                     comment("The group stores the tile together, along memory.") + stores);
  editor.start_body(piece_.function,
                    fmt::format("local {} {}[{}][{} + 1];\nconst uint {} = {};\n",
                                element_text(*store.target().declaration, editor), name, size_text(rows),
                                size_text(columns), lane, lane_text(group_)));
}

std::vector<Offer> offer_to_stage(const Workpiece& piece) {
  const bool is_unfit = piece.has_taken(kStage) || piece.has_taken(kSplit) || piece.has_taken(kMergeGroups) ||
                        piece.has_taken(kPrivatise);
  if (is_unfit || (piece.device().is_cpu && !piece.has_taken(kCoarsen))) return {};
  const Stager stager(piece);
  const bool is_flat = piece.launch.global.size() == 1;
  const auto step_for = [&](const std::vector<Tile>& tiles, std::size_t depth, const Sides& group,
                            bool stores = false) {
    fact::Untiled facts{piece.original.launch().kernel};
    Nodes nodes;
    for (const Tile& tile : tiles) {
      facts.accesses.push_back(
          {facts_of(tile.access()).kind, {piece.own_name_of(*tile.access().target().declaration)}});
      facts.is_shared |= tile.access().loads && stager.is_shared(tile);
      facts.is_across_rows |= !tile.access().loads || !stager.is_shared(tile);
      nodes.push_back(tile.access().node);
    }
    Sides settings = within_limits(group, piece.device());
    settings.insert(settings.begin(), {depth, stores ? 1U : 0U});
    return Step{facts.is_across_rows ? Cause::uncoalesced : Cause::repeated_loads,
                facts,
                piece.places_of(nodes),
                {},
                settings};
  };
  Offer offer;
  if (const std::optional<Tile> tile = stager.store_tile())
    offer.steps.push_back(step_for({*tile}, 0, {32, 16}));
  if (const std::vector<Tile> tiles = stager.loop_tiles(false).second; !tiles.empty()) {
    const bool are_small = std::ranges::all_of(tiles, [&](const Tile& tile) {
      return tile.stride_along(0) == 0 && (is_flat || tile.stride_along(1) == 0);
    });
    for (const std::size_t depth : are_small            ? Sides{256}
                                   : is_flat            ? Sides{32}
                                   : stager.has_group() ? Sides{8, 16}
                                                        : Sides{16})
      offer.steps.push_back(step_for(tiles, depth, is_flat ? Sides{128} : Sides{16, 16}));
  }
  if (const std::vector<Tile> tiles = stager.loop_tiles(true).second; !tiles.empty()) {
    offer.steps.push_back(step_for(tiles, is_flat ? 32 : 16, is_flat ? Sides{64} : Sides{16, 16}, true));
    if (is_flat) offer.steps.push_back(step_for(tiles, 16, {64}, true));
  }
  if (offer.steps.empty()) offer.steps.push_back(step_for({}, 1, is_flat ? Sides{128} : Sides{16, 16}));
  return {offer};
}

void stage(const Step& step, const Workpiece& piece, Draft& draft) {
  const Stager stager(piece);
  if (!stager.has_group()) {
    need_plain_form(piece);
    if (!stager.store_tile() && stager.loop_tiles(step.settings[1] != 0).second.empty())
      throw Unsupported("no access whose address is a formula is shared by a group, or runs across rows");
    throw Preparation{
        std::bind_front(write_blocks, OutputBlock{{}, {step.settings.begin() + 2, step.settings.end()}})};
  }
  require_clear(piece);
  if (piece.relaunch.kernel.empty()) require_uncalled(piece);
  if (step.settings[0] == 0) return stager.stage_store(draft);
  stager.stage_loop(step.settings[0], step.settings[1] != 0, draft);
}

}  // namespace

const Transform kStage{
    .name = "stage", .offers = offer_to_stage, .apply = stage, .restructures = true, .reads_indices = true};

}  // namespace clwhy::why
