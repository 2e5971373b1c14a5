#include "diagnose/why/transforms/block_writer.hpp"

#include <algorithm>

#include "diagnose/why/transforms/block_vectors.hpp"
#include "diagnose/why/transforms/local_copies.hpp"

namespace clwhy::why {
namespace {

using Role = Phase::Role;

void append(Texts& texts, const Texts& more) { texts.insert(texts.end(), more.begin(), more.end()); }

class BlockWriter {
 public:
  BlockWriter(const OutputBlock& shape, const Workpiece& piece, Draft& draft)
      : shape_(shape),
        piece_(piece),
        values_(piece.values),
        draft_(draft),
        editor_(draft.editor),
        layout_(piece, draft, shape.are_groups),
        dimensions_(piece.launch.global.size()),
        coarsened_((outputs(0) > 1 ? 1U : 0U) | (outputs(1) > 1 ? 2U : 0U) | (outputs(2) > 1 ? 4U : 0U)),
        interior_(piece, layout_, editor_, shape.skips_borders),
        phases_(piece, layout_, interior_, coarsened_, !shape.are_adjacent) {
    for (std::size_t side = 0; side < dimensions_; ++side) name_side(side);
  }

  void write() {
    if (shape_.are_groups) {
      locals_ = local_copies({shape_.outputs, counts_, counters_}, layout_, phases_, piece_, draft_);
    } else if (shape_.are_adjacent && coarsened_ == 1) {
      vectors_ = vectors_of({outputs(0), counts_[0], first_}, layout_, phases_, piece_, draft_);
    }
    std::string lines = layout_.opening() + locals_.declarations + firsts_;
    lines += shape_.are_adjacent ? edge_path() + vectors_.loads : layout_.unless_empty();
    lines += lines_of(phases_.all());
    Sides group = shape_.group;
    group.resize(dimensions_, 1);
    layout_.write(defines_ + locals_.defines, groups_, group, lines);
    for (std::size_t side = 0; side < dimensions_; ++side) {
      Formula& size = draft_.relaunch.global[side];
      if (!coarsened_[side]) continue;
      size = shape_.are_groups ? fmt::format("ceil({0} / ({1} * {2})) * {1}", size,
                                             draft_.relaunch.local[side], outputs(side))
             : shape_.are_adjacent
                 ? fmt::format("ceil({} / {})", size, outputs(side))
                 : fmt::format("ceil({} / {}) * {}", size, outputs(side) * group[side], group[side]);
      draft_.parallel_counters.insert(counters_[side]);
    }
  }

 private:
  [[nodiscard]] std::size_t outputs(std::size_t side) const {
    return side < shape_.outputs.size() ? shape_.outputs[side] : 1;
  }

  void name_side(std::size_t side) {
    const char axis = "xyz"[side];
    const std::size_t group = side < shape_.group.size() ? shape_.group[side] : 1;
    groups_.push_back(group == 1 ? "1" : draft_.global_name(upper_case(fmt::format("group_{}", axis))));
    const std::string& first = first_[side] =
        draft_.local_name(fmt::format("{}_{}", coarsened_[side] ? "first" : "item", axis));
    std::string start = query_symbol(layout_.id_query(), side);
    ids_[side] = first;
    if (coarsened_[side]) {
      counts_[side] = draft_.global_name(side == 2          ? "LAYERS"
                                         : side == 1        ? "ROWS"
                                         : dimensions_ == 1 ? "OUTPUTS"
                                                            : "COLUMNS");
      counters_[side] = draft_.local_name(dimensions_ == 1 ? "output" : fmt::format("d{}", axis));
      defines_ += define_line(counts_[side], outputs(side),
                              (shape_.are_groups ? "old groups per group" : "outputs per work-item") +
                                  (dimensions_ == 1 ? "" : fmt::format(" along {}", axis)));
      const bool is_spaced = !shape_.are_adjacent && group > 1;
      start = is_spaced ? fmt::format("get_group_id({0}) * ({1} * {2}) + get_local_id({0})", side,
                                      groups_[side], counts_[side])
                        : start + " * " + counts_[side];
      ids_[side] += " + " + counters_[side] + (is_spaced ? " * " + groups_[side] : "");
    }
    if (group > 1) defines_ += define_line(groups_[side], group);
    firsts_ += fmt::format("const {} {} = {};\n", layout_.type(), first, start);
  }

  [[nodiscard]] std::string loops_along(Dimensions along, std::string lines, bool unrolls = true) const {
    for (const std::size_t side : {0, 1, 2}) {
      const std::string head = unrolled_loop(counters_[side], counts_[side]);
      if (along[side]) lines = under(unrolls ? head : head.substr(head.find('\n') + 1), lines);
    }
    return lines;
  }

  [[nodiscard]] Texts in_range() const {
    Texts tests;
    for (std::size_t side = 0; side < dimensions_; ++side) {
      if (coarsened_[side] || !shape_.are_adjacent)
        append(tests, layout_.inside(side, ids_[side], ids_[side]));
    }
    return tests;
  }

  [[nodiscard]] Substitution for_one_output(bool is_guarded) const {
    std::array<std::string, 3> ids = ids_;
    for (std::size_t side = 0; side < dimensions_; ++side) {
      if (!shape_.are_adjacent && !(is_guarded && coarsened_[side]))
        ids[side] = layout_.clamped(side, ids[side]);
    }
    return interior_.simplified(layout_.with_ids(ids, [this](const Node& node) -> std::optional<std::string> {
      if (vectors_.arrays.contains(&node)) return vectors_.arrays.at(&node) + "[" + counters_[0] + "]";
      const Node* variable = node.kind == Kind::reference ? piece_.program.declaration_of(node) : nullptr;
      if (variable == nullptr || !phases_.is_array(*variable)) return locals_.own(node);
      return node.name + subscripts(phases_.along(*variable), counters_);
    }));
  }

  // Names the test that the block needs none of the kernel's own tests and clamps at the borders.
  std::string interior_test(const std::string& name) {
    Interior::Ids last = first_;
    std::string lines;
    for (std::size_t side = 0; side < dimensions_; ++side) {
      if (!coarsened_[side]) continue;
      last[side] = draft_.local_name(fmt::format("last_{}", "xyz"[side]));
      lines += fmt::format("const {} {} = {} + ({} - 1);\n", layout_.type(), last[side], first_[side],
                           counts_[side]);
    }
    return lines + wrapped(interior_.tests(first_, last), " &&", "const bool " + name + " = ") + ";\n";
  }

  std::string edge_path() {
    Texts outside;
    Texts whole = shape_.are_groups ? locals_.fit : vectors_.aligned;
    for (std::size_t side = 0; side < dimensions_; ++side) {
      const std::string last =
          coarsened_[side] ? fmt::format("{} + ({} - 1)", first_[side], counts_[side]) : first_[side];
      append(outside, layout_.outside(side, first_[side], last));
      if (coarsened_[side])
        whole.insert(whole.begin(),
                     fmt::to_string(fmt::join(layout_.inside(side, first_[side], last), " && ")));
    }
    std::erase(whole, "");
    const std::string borders =
        interior_.is_empty() ? "" : interior_test(whole.emplace_back(draft_.local_name("is_interior")));
    const Substitution substitute = layout_.with_ids(ids_, locals_.first);
    const char* wait =
        has_collective(piece_.function, piece_.kernel) ? "barrier(CLK_LOCAL_MEM_FENCE);\n" : "";
    const std::string each =
        only_if(in_range(), wait + layout_.as_iteration(layout_.statements(), substitute));
    const std::string path = block(fmt::format("if (!({}))", fmt::join(whole, " && ")),
                                   loops_along(coarsened_, each, false) + "return;\n");
    const char* remark = !locals_.fit.empty()
                             ? "At the edge, or if their local memory is too large, the groups take turns."
                         : shape_.are_groups ? "At the edge, the groups take turns."
                         : vectors_.aligned.empty()
                             ? "A block at the edge takes its outputs one by one."
                             : "A block that is at the edge or not aligned takes its outputs one by one.";
    return return_if_any(outside) + vectors_.pointers + borders +
           (whole.empty() ? "" : comment(remark) + path);
  }

  // A list cannot leave out some of a vector's lanes.
  [[nodiscard]] std::string zeros(const Type& type, const std::string& spelling) const {
    if (type.is_array()) return zeros(type.target(), spelling);
    const bool may_be_vector =
        type.is_vector() || (piece_.outline.has_variable_types() && type.form != Type::Form::record);
    return may_be_vector ? " = {(" + spelling + ")0}" : " = {0}";
  }

  [[nodiscard]] std::string cleared(const Type& type, const std::string& spelling, Dimensions along) const {
    return along.none() && !type.is_array() && type.form != Type::Form::record ? " = 0"
                                                                               : zeros(type, spelling);
  }

  // Outputs past the end may never set it, and must not compute with what happened to be there.
  [[nodiscard]] std::string array_of(const Node& variable, bool is_cleared) const {
    const std::string type = type_text(variable, editor_);
    return fmt::format("{} {}{}{}{};\n", type, variable.name, subscripts(phases_.along(variable), counts_),
                       array_sizes(variable, editor_),
                       is_cleared ? cleared(variable.type, type, phases_.along(variable)) : "");
  }

  [[nodiscard]] std::string declarator_of(const Node& variable, const Substitution& substitute) const {
    const Node* first = initialiser_of(variable);
    const std::string sizes = array_sizes(variable, editor_);
    const bool is_const =
        first != nullptr && values_.definition_of(variable) != nullptr && !variable.type.is_address();
    if (variable.type.form == Type::Form::other || variable.type.space != AddressSpace::in_private ||
        variable.parent->children.size() == 1)
      return editor_.lines_of(*variable.parent, substitute);
    return fmt::format("{}{} {}{}{};\n", is_const ? "const " : "", type_text(variable, editor_),
                       variable.name, sizes,
                       first == nullptr ? "" : " = " + editor_.text_of(*first, substitute));
  }

  void add_variable(const Node& variable, const Phase& phase, std::string& ahead, std::string& inside) const {
    const Substitution substitute = for_one_output(phase.is_guarded);
    const Node* first = initialiser_of(variable);
    if (phases_.is_array(variable)) {
      const bool starts_at_zero = first != nullptr && is_zero(*first, piece_.program);
      if (first != nullptr && variable.type.is_array() && !starts_at_zero)
        throw Unsupported("the array " + variable.name + " has a list of first values");
      ahead += editor_.comments_above(*variable.parent) +
               array_of(variable, starts_at_zero || !shape_.are_adjacent);
      if (first != nullptr && !starts_at_zero)
        inside += fmt::format("{}{} = {};\n", variable.name, subscripts(phases_.along(variable), counters_),
                              editor_.text_of(*first, substitute));
    } else if (phases_.along(variable).none() && phase.is_guarded) {
      ahead += array_of(variable, true);
      if (first != nullptr)
        inside += fmt::format("{} = {};\n", variable.name, editor_.text_of(*first, substitute));
    } else if (first != nullptr || phases_.along(variable).none()) {
      inside += declarator_of(variable, substitute);
    }
  }

  std::string lines_of_repeated(const Phase& phase) {
    const Substitution substitute = for_one_output(phase.is_guarded);
    std::string ahead;
    std::string inside;
    std::string after;
    Nodes parts;
    for (const Node* node : phase.nodes) {
      parts.push_back(phase.role == Role::value   ? &(*node)[1]
                      : phase.role == Role::store ? &(*node)[0]
                                                  : node);
      if (node->kind == Kind::variable) {
        add_variable(*node, phase, ahead, inside);
      } else if (phase.role == Role::value) {
        const Node& buffer = *piece_.kernel.access_at((*node)[0])->target().declaration;
        const bool has_vector = vectors_.arrays.contains(&(*node)[0]);
        results_[node] = has_vector ? vectors_.arrays.at(&(*node)[0]) : draft_.local_name("result");
        const std::string type = element_text(buffer, editor_);
        ahead += editor_.comments_above(*node);
        if (!has_vector)
          ahead += fmt::format("{} {}{}{};\n", type, results_[node], subscripts(coarsened_, counts_),
                               shape_.are_adjacent ? "" : cleared((*node)[0].type, type, coarsened_));
        inside += fmt::format("{}{} = {};\n", results_[node], subscripts(coarsened_, counters_),
                              editor_.text_of((*node)[1], substitute));
      } else if (phase.role == Role::store) {
        if (!vectors_.arrays.contains(&(*node)[0]))
          inside += fmt::format("{} = {}{};\n", editor_.text_of((*node)[0], substitute), results_.at(node),
                                subscripts(coarsened_, counters_));
      } else {
        inside += phase.along.any() ? layout_.as_iteration({node}, substitute)
                                    : editor_.lines_of(*node, substitute);
      }
      if (phase.role != Role::value && vectors_.stores.contains(node)) after += vectors_.stores.at(node);
    }
    if (inside.empty()) return ahead + after;
    const auto is_elsewhere = [&](const Node& variable) {
      return std::ranges::none_of(
          phase.nodes, [&](const Node* node) { return is_within(*values_.definition_of(variable), *node); });
    };
    std::string own;
    for (const Node* variable :
         nodes_in(piece_.function, [](const Node& node) { return node.kind == Kind::variable; })) {
      const bool is_moved_here =
          phases_.along(*variable).any() && initialiser_of(*variable) == nullptr &&
          !phases_.is_array(*variable) && variable->type.space == AddressSpace::in_private &&
          std::ranges::none_of(
              phase.nodes,
              [&](const Node* node) { return node != variable && is_within(*variable, *node); }) &&
          (phases_.is_restated(*variable) ? !is_elsewhere(*variable) : phases_.home_of(*variable) == &phase);
      if (is_moved_here)
        own += fmt::format("{} {}{};\n", type_text(*variable, editor_), variable->name,
                           array_sizes(*variable, editor_));
    }
    const auto is_replaced = [&](const Node& node) {
      return vectors_.arrays.contains(&node) ||
             (node.kind != Kind::if_statement && interior_.settled().contains(&node));
    };
    const Nodes behind =
        variables_behind(parts_without(parts, is_replaced), values_,
                         [&](const Node& variable) { return phases_.is_restated(variable); });
    Nodes needed;
    std::ranges::copy_if(behind, std::back_inserter(needed),
                         [&](const Node* variable) { return is_elsewhere(*variable); });
    inside = restated(needed, values_, editor_, substitute) + own + inside;
    const Dimensions along = phase.role == Role::value ? coarsened_ : phase.along;
    const bool is_tested = phase.is_guarded && !shape_.are_adjacent;
    return ahead + loops_along(along, is_tested ? only_if(in_range(), inside) : inside) + after;
  }

  std::string lines_of(const std::vector<Phase>& phases) {
    std::string lines;
    for (const Phase& phase : phases) {
      const Node& statement = *phase.nodes.front();
      if (phase.role != Role::shared) {
        lines += lines_of_repeated(phase);
        continue;
      }
      const Substitution substitute = for_one_output(false);
      lines += editor_.comments_above(statement);
      const std::string first = lines_of(phase.arms.front());
      if (statement.kind != Kind::if_statement) {
        lines += block(is_loop(statement) ? head_of(statement, editor_, substitute) : "", first);
      } else if (const std::string test = editor_.text_of(statement[0], substitute); phase.arms.size() == 1) {
        lines += only_if({test}, first);
      } else {
        lines += if_else({test}, first, lines_of(phase.arms.back()));
      }
    }
    return lines;
  }

  const OutputBlock& shape_;
  const Workpiece& piece_;
  const Values& values_;
  Draft& draft_;
  Editor& editor_;
  Layout layout_;
  std::size_t dimensions_;
  Dimensions coarsened_;
  Interior interior_;
  Phases phases_;
  std::array<std::string, 3> first_;
  std::array<std::string, 3> ids_;
  std::array<std::string, 3> counts_;
  std::array<std::string, 3> counters_;
  Texts groups_;
  std::string defines_;
  std::string firsts_;
  std::map<const Node*, std::string> results_;  // of stores
  BlockVectors vectors_;
  LocalCopies locals_;
};

}  // namespace

void write_blocks(const OutputBlock& shape, const Workpiece& piece, Draft& draft) {
  // A work-item that waits in a loop for another one's atomic must not have to run that one too.
  const auto waits = [&](const Node& node) {
    return is_loop(node) && node.name != "for" &&
           std::ranges::any_of(accesses_in(node, piece.kernel), &Access::is_volatile);
  };
  if (piece.kernel.reaches(piece.function, waits))
    throw Unsupported("it may wait in a loop for another work-item");
  BlockWriter(shape, piece, draft).write();
}

}  // namespace clwhy::why
