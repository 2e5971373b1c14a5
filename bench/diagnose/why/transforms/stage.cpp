// Passes tiles through local memory: those of a loop's loads, if the group shares them or they run across
// rows, and that of a last store which runs across rows. The group then moves each tile along memory, and
// touches just the elements that its work-items did before.
#include <algorithm>
#include <cmath>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/transforms/block_writer.hpp"
#include "diagnose/why/transforms/group_shapes.hpp"
#include "diagnose/why/transforms/layout.hpp"
#include "diagnose/why/transforms/open_launch.hpp"
#include "diagnose/why/transforms/tile.hpp"

namespace clwhy::why {
namespace {

// Settings: the iterations per tile, or 0 for the store; then the group, for a kernel that requires none yet.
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
        variation_(values_, Variation::Among::group),
        group_(required_group(piece, Editor(piece.program, piece.outline))) {
    if (!group_.empty()) group_.resize(piece.launch.local.size());
  }

  [[nodiscard]] bool has_group() const { return !group_.empty(); }

  // Those of the outermost loop that has any worth staging.
  [[nodiscard]] std::pair<const Node*, std::vector<Tile>> load_tiles() const {
    for (const Node* loop : nodes_in(piece_.function, is_loop)) {
      const std::optional<LoopRange> range = values_.range_of(*loop);
      if (!range || range->step != nullptr || has_side_effects(*loop, piece_.kernel) ||
          loop->has([](const Node& node) { return node.kind == Kind::jump; }) ||
          piece_.candidate.parallel_counters.contains(range->counter->name) || !is_run_by_all(*loop))
        continue;
      std::vector<Tile> tiles;
      for (const Access* load : accesses_in(loop->body(), piece_.kernel)) {
        const bool always_runs =
            is_within(*load->node, loop->body()) &&
            conditions_at(*load->node).size() == conditions_at(*loop).size() &&
            load->node->enclosing(Kind::switch_statement) == loop->enclosing(Kind::switch_statement);
        const auto moves = [&](const Node& part) {
          return piece_.kernel.depends_on(
              part, [&](const Node& node) { return node.declaration == range->counter->name_at; });
        };
        if (!always_runs || std::ranges::none_of(load->node->children, moves)) continue;
        if (const std::optional<Tile> tile = tile_of(*load, *loop);
            tile && (is_shared(*tile) || is_across_rows(*tile, *loop)))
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
      const auto is_parallel = [&](const Node* loop) {
        const std::optional<LoopRange> range = values_.range_of(*loop);
        return range && piece_.candidate.parallel_counters.contains(range->counter->name);
      };
      const auto is_computed = [&](const Condition& condition) {
        return values_.is_steady(*condition.test) && !reads_memory(*condition.test, piece_.kernel);
      };
      if (!is_within(statement, last)) continue;
      if (has_group() &&
          (!is_run_by_all(last) || !jumps_out_of(last).empty() ||
           !std::ranges::all_of(nodes_in(last, is_loop), is_parallel) ||
           accesses_in(last, piece_.kernel).size() != 1 + accesses_in(statement[1], piece_.kernel).size() ||
           !std::ranges::all_of(conditions_within(statement, last), is_computed) ||
           statement.enclosing(Kind::switch_statement) != nullptr))
        continue;
      const std::optional<Tile> tile = tile_of(store, has_group() ? last : statement);
      if (tile && piece_.launch.global.size() > 1 && tile->stride_along(0) > 1 && tile->stride_along(1) == 1)
        return tile;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_shared(const Tile& tile) const {
    for (std::size_t side = 0; side < std::min<std::size_t>(piece_.launch.global.size(), 2); ++side) {
      if (!variation_.of(*tile.access().node)[side] && (!has_group() || group_[side] != "1")) return true;
    }
    return false;
  }

  void stage_loads(std::size_t depth, Draft& draft) const;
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

  [[nodiscard]] static Conditions conditions_within(const Node& node, const Node& scope) {
    Conditions conditions = conditions_at(node);
    std::erase_if(conditions, [&](const Condition& condition) { return !is_within(*condition.test, scope); });
    return conditions;
  }

  [[nodiscard]] std::optional<Tile> tile_of(const Access& access, const Node& scope) const {
    try {
      return Tile(access, scope, piece_, variation_, group_);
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
  Variation variation_;
  Texts group_;
};

void Stager::stage_loads(std::size_t depth, Draft& draft) const {
  const auto [loop, tiles] = load_tiles();
  if (tiles.empty())
    throw Unsupported("no loop that the whole group runs has loads that it shares, or that run across rows");
  Editor& editor = draft.editor;
  const LoopRange range = *values_.range_of(*loop);
  const std::string type = type_text(*range.counter, editor);
  const std::string depths = draft.global_name("DEPTH");
  const std::string first = draft.local_name("first_" + range.counter->name);
  const std::string lane = draft.local_name("lane");
  const std::string at = draft.shared_name("depth");
  const std::string counter = fmt::format("const {} {} = {} + {};\n", type, range.counter->name, first, at);
  std::string declarations;
  std::string loads;
  std::map<const Node*, std::string> reads;
  std::size_t bytes = 0;
  for (const Tile& tile : tiles) {
    const Access& load = tile.access();
    const Tile* twin = &*std::ranges::find_if(tiles, [&](const Tile& other) {
      return &other == &tile ||
             (values_.address_of(load) && values_.address_of(other.access()) == values_.address_of(load) &&
              other.access().node->enclosing(Kind::loop) == load.node->enclosing(Kind::loop));
    });
    if (twin != &tile) {
      reads[load.node] = reads.at(twin->access().node);
      continue;
    }
    // A work-item's own elements lie side by side, so that it reads them as vectors. The padding spreads a
    // column over the banks, and keeps those vectors aligned.
    std::vector<TileAxis> axes = tile.axes();
    const bool has_vectors =
        !axes.empty() && axes.back().loop != nullptr && axes.back().length * load.bytes % kVectorBytes == 0;
    const bool is_loaded_by_columns =
        !axes.empty() && tile.stride_along(*loop) < std::ranges::min(axes, {}, &TileAxis::stride).stride;
    const std::size_t pad = !is_loaded_by_columns ? 0
                            : has_vectors         ? std::max<std::size_t>(kVectorBytes / load.bytes, 1)
                                                  : 1;
    const std::string name = draft.local_name(load.target().name() + "_tile");
    const auto element = [&](const std::string& row, const Texts& positions) {
      return fmt::format("{}[{}]{}", name, row, axes.empty() ? "" : "[" + flat_index(axes, positions) + "]");
    };
    declarations += fmt::format(
        "local {} {}[{}]{}{};\n", element_text(*load.target().declaration, editor), name, depths,
        axes.empty() ? "" : fmt::format("[{}{}]", size_text(axes), pad == 0 ? "" : fmt::format(" + {}", pad)),
        has_vectors ? " __attribute__((aligned(16)))" : "");
    bytes += depth * (tile.elements() + pad) * load.bytes;
    Texts own;
    for (const TileAxis& axis : axes) own.push_back(tile.own_position(axis));
    reads[load.node] = element(at, own);
    std::vector<TileAxis> with_depth = axes;
    with_depth.push_back({loop, 0, depth, depths, tile.stride_along(*loop)});
    loads += tile.shared_loop(with_depth, lane, counter, {load.node}, draft,
                              [&](const Texts& positions, const Substitution& substitute) {
                                return fmt::format("{} = {};\n", element(positions.back(), positions),
                                                   editor.text_of(*load.node, substitute));
                              });
  }
  require_room(bytes);
  const bool meets_a_store = std::ranges::any_of(accesses_in(*loop, piece_.kernel),
                                                 [&](const Access* load) { return may_meet_another(*load); });
  const std::string wait = barrier(meets_a_store);
  const std::string whole_tiles = fmt::format("for (; {0} + ({1} - 1) {2} {3}; {0} += {1})", first, depths,
                                              (*loop)[kLoopCondition].name, editor.operand(*range.bound));
  const std::string each =
      wait + comment("The group loads the tiles together, along memory.") + loads + wait +
      block(depth_loop(at, depths, depth), counter + body_lines(loop->body(), editor, replacing(reads)));
  editor.replace_statement(*loop, fmt::format("{} {} = {};\n", type, first, editor.text_of(*range.start)) +
                                      block(whole_tiles, each) +
                                      comment("The iterations that fill no tile.") +
                                      editor.lines_of(*loop, replacing({{range.start, first}}), false) +
                                      (meets_a_store ? wait : ""));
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
  const Conditions conditions = conditions_within(*store.node, last);
  Nodes expressions{store.node};
  for (const Condition& condition : conditions) expressions.push_back(condition.test);
  const std::string stores = tile->shared_loop(
      axes, lane, "", expressions, draft, [&](const Texts& positions, const Substitution& substitute) {
        Texts tests;
        for (const Condition& condition : conditions)
          tests.push_back(condition_text(condition, editor, substitute));
        return only_if(
            tests, fmt::format("{} = {};\n", editor.text_of(*store.node, substitute), element(positions)));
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
  const auto step_for = [&](const std::vector<Tile>& tiles, std::size_t depth, const Sides& group) {
    fact::Untiled facts{piece.original.launch().kernel};
    Nodes nodes;
    for (const Tile& tile : tiles) {
      // An earlier step may have renamed the parameter.
      const std::size_t position = tile.access().target().declaration - piece.function.children.data();
      facts.accesses.push_back(
          {facts_of(tile.access()).kind, {piece.original.kernel().function()[position].name}});
      facts.is_shared |= tile.access().loads && stager.is_shared(tile);
      facts.is_across_rows |= !tile.access().loads || !stager.is_shared(tile);
      nodes.push_back(tile.access().node);
    }
    Sides settings = within_limits(group, piece.device());
    settings.insert(settings.begin(), depth);
    return Step{facts.is_across_rows ? Cause::uncoalesced : Cause::repeated_loads,
                facts,
                piece.places_of(nodes),
                {},
                settings};
  };
  Offer offer;
  if (const std::optional<Tile> tile = stager.store_tile())
    offer.steps.push_back(step_for({*tile}, 0, {32, 16}));
  if (const std::vector<Tile> tiles = stager.load_tiles().second; !tiles.empty()) {
    const bool are_small = std::ranges::all_of(tiles, [&](const Tile& tile) {
      return tile.stride_along(0) == 0 && (is_flat || tile.stride_along(1) == 0);
    });
    for (const std::size_t depth : are_small            ? Sides{256}
                                   : is_flat            ? Sides{32}
                                   : stager.has_group() ? Sides{8, 16}
                                                        : Sides{16})
      offer.steps.push_back(step_for(tiles, depth, is_flat ? Sides{128} : Sides{16, 16}));
  }
  if (offer.steps.empty()) offer.steps.push_back(step_for({}, 1, is_flat ? Sides{128} : Sides{16, 16}));
  return {offer};
}

void stage(const Step& step, const Workpiece& piece, Draft& draft) {
  const Stager stager(piece);
  if (!stager.has_group()) {
    need_plain_form(piece);
    if (!stager.store_tile() && stager.load_tiles().second.empty())
      throw Unsupported("no access whose address is a formula is shared by a group, or runs across rows");
    throw Preparation{
        std::bind_front(write_blocks, OutputBlock{{}, {step.settings.begin() + 1, step.settings.end()}})};
  }
  require_clear(piece);
  if (piece.relaunch.kernel.empty()) require_uncalled(piece);
  if (step.settings[0] == 0) return stager.stage_store(draft);
  stager.stage_loads(step.settings[0], draft);
}

}  // namespace

const Transform kStage{
    .name = "stage", .offers = offer_to_stage, .apply = stage, .restructures = true, .reads_indices = true};

}  // namespace clwhy::why
