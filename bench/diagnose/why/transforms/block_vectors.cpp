#include "diagnose/why/transforms/block_vectors.hpp"

#include <algorithm>
#include <bit>

namespace clwhy::why {
namespace {

constexpr std::size_t kWidestVector = 16;  // in lanes

class VectorFinder {
  using Role = Phase::Role;

 public:
  VectorFinder(const OutputRow& row, const Layout& layout, const Phases& phases, const Workpiece& piece,
               Draft& draft)
      : row_(row),
        layout_(layout),
        phases_(phases),
        piece_(piece),
        values_(piece.values),
        draft_(draft),
        editor_(draft.editor) {}

  BlockVectors find() {
    bool has_stored = false;
    for (const Phase& phase : phases_.all()) {
      for (const Node* node : phase.role == Role::shared ? Nodes{} : phase.nodes) {
        const bool is_plain = node->kind == Kind::variable || node->kind == Kind::assignment;
        const bool is_last_store = phase.role == Role::store ||
                                   (node == layout_.statements().back() && node->is(Kind::assignment, "="));
        for (const Access* access : is_plain && !phase.nodes.front()->has(is_return)
                                        ? accesses_in(*node, piece_.kernel)
                                        : Accesses{}) {
          const bool is_wanted = access->stores ? !access->loads && is_last_store &&
                                                      access->node == &(*node)[0] && phase.role != Role::value
                                                : !has_stored && phase.role != Role::store;
          if (is_wanted && is_within(*access->node, *node)) add_vector(*access, *node);
        }
        has_stored |= phase.role != Role::value && has_side_effects(*node, piece_.kernel);
      }
      has_stored |= phase.role == Role::shared && (has_side_effects(*phase.nodes.front(), piece_.kernel) ||
                                                   phase.nodes.front()->has(is_return));
    }
    return found_;
  }

 private:
  [[nodiscard]] bool is_contiguous(const Access& access) const {
    const Node& node = *access.node;
    const std::optional<Address> address = values_.address_of(access);
    const std::string id = query_symbol("get_global_id", 0);
    if (!address || node.kind != Kind::subscript || access.is_volatile() || access.type.is_vector() ||
        access.type.name.empty() || access.type.name == "half" || access.type.form == Type::Form::record ||
        address->index.factor_of(id) != 1 || !address->base.is_pointee ||
        address->base.space() != AddressSpace::global)
      return false;
    const Polynomial rest = address->index.without(id);
    const auto moves = [&](const std::string& symbol) {
      return phases_.along(values_.source_of(symbol)).any();
    };
    const auto at_first = values_.roughly(rest).substituted([](const std::string&) { return 0; });
    return std::ranges::none_of(rest.symbols(), moves) &&
           (piece_.device().is_cpu || *at_first.number() % row_.outputs == 0);
  }

  void add_vector(const Access& access, const Node& statement) {
    const std::size_t lanes = row_.outputs;
    const Node& node = *access.node;
    if (!std::has_single_bit(lanes) || lanes > kWidestVector || piece_.outline.has_variable_types() ||
        !is_contiguous(access) || conditions_at(node).size() != conditions_at(statement).size())
      return;
    const Nodes behind = variables_behind({&node}, values_,
                                          [&](const Node& variable) { return !layout_.is_opened(variable); });
    const auto is_computed = [&](const Node* part) {
      return values_.is_steady(*part) && !reads_memory(*part, piece_.kernel);
    };
    if (!is_computed(&node[0]) || !is_computed(&node[1]) ||
        !std::ranges::all_of(
            behind, [&](const Node* variable) { return is_computed(values_.definition_of(*variable)); }))
      return;
    const std::string& buffer = access.target().name();
    const std::string& type = access.type.name;
    const std::string pointer = draft_.local_name(buffer + "_at");
    const std::string& values = found_.arrays[&node] = draft_.local_name(buffer + "_block");
    const char* constant = access.stores ? "" : "const ";
    const Substitution at_first = layout_.with_ids(row_.first);
    found_.pointers += fmt::format("global {}{}* {};\n", constant, type, pointer) +
                       (behind.empty() ? "" : "{\n") +
                       indented(restated(behind, values_, editor_, at_first) +
                                    fmt::format("{} = &{};\n", pointer, editor_.text_of(node, at_first)),
                                behind.empty() ? "" : std::string{kIndent}) +
                       (behind.empty() ? "" : "}\n");
    const bool casts = !piece_.device().is_cpu;
    const std::string whole = fmt::format("*(global {}{}{}*){}", constant, type, lanes, pointer);
    if (casts) found_.aligned.push_back(fmt::format("(size_t){} % sizeof({}{}) == 0", pointer, type, lanes));
    found_.loads += fmt::format("{} {}[{}];\n", type, values, row_.count);
    if (access.loads)
      found_.loads += casts ? fmt::format("vstore{}({}, 0, {});\n", lanes, whole, values)
                            : copy_on_cpu(access, pointer, values);
    if (access.stores)
      found_.stores[&statement] = casts ? fmt::format("{} = vload{}(0, {});\n", whole, lanes, values)
                                        : copy_on_cpu(access, values, pointer);
  }

  // A vector that is wider than the CPU's registers draws a warning about the ABI in the user's build.
  [[nodiscard]] std::string copy_on_cpu(const Access& access, const std::string& from,
                                        const std::string& to) const {
    const std::size_t register_bytes = std::max<std::size_t>(piece_.device().float_lanes, 4) * sizeof(float);
    const std::size_t lanes = std::min(row_.outputs, std::bit_floor(register_bytes / access.bytes));
    std::string lines;
    for (std::size_t part = 0; part < row_.outputs / lanes; ++part)
      lines += fmt::format("vstore{0}(vload{0}({1}, {2}), {1}, {3});\n", lanes, part, from, to);
    return lines;
  }

  const OutputRow& row_;
  const Layout& layout_;
  const Phases& phases_;
  const Workpiece& piece_;
  const Values& values_;
  Draft& draft_;
  Editor& editor_;
  BlockVectors found_;
};

}  // namespace

BlockVectors vectors_of(const OutputRow& row, const Layout& layout, const Phases& phases,
                        const Workpiece& piece, Draft& draft) {
  return VectorFinder(row, layout, phases, piece, draft).find();
}

}  // namespace clwhy::why
