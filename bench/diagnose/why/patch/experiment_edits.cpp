#include "diagnose/why/patch/experiment_edits.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>
#include <utility>

namespace clwhy::why {
namespace {

// A lone value counts as a list of one.
const toml::node& item_of(const toml::node& list, std::size_t index) {
  return list.is_array() ? list.as_array()->at(index) : list;
}

class Writer {
 public:
  explicit Writer(const std::string& text) : text_(text), document_(toml::parse(text)) {}

  [[nodiscard]] const toml::table& variant(std::size_t index) const {
    return *item_of(document_.at("variant"), index).as_table();
  }

  [[nodiscard]] const toml::table& launch(std::size_t variant_index, std::size_t index) const {
    const toml::table& owner = variant(variant_index);
    return owner.contains("launch") ? *item_of(owner.at("launch"), index).as_table() : owner;
  }

  void set(const toml::table& table, const char* key, const char* after, const std::string& value) {
    if (!table.contains(key)) return add_after(table, table.at(after), fmt::format("{} = {}", key, value));
    edits_.replace(span_of(table.at(key)), value);
  }

  void replace(const toml::node& node, const std::string& value) { edits_.replace(span_of(node), value); }

  void add_parameter(const std::string& name, const std::string& value) {
    add(*document_.at("params").as_table(), name + " = " + value);
  }

  void append(const toml::node& list, const std::string& items) {
    const toml::array* array = list.as_array();
    if (array == nullptr) return edits_.wrap(span_of(list), "[", ", " + items + "]");
    const std::uint32_t last = span_of(array->back()).end;
    const std::uint32_t bracket = span_of(list).end - 1;
    // Where each item has a line, the comment on the last one stays with it.
    if (text_[last] == ',' && text_[bracket - 1] == '\n') return edits_.insert(bracket, "  " + items + ",\n");
    edits_.insert(last, ", " + items);
  }

  void add_options(const toml::table& owner, const std::string& options) {
    if (!owner.contains("options")) return add(owner, fmt::format("options = \"{}\"", options));
    const toml::node& given = owner.at("options");
    if (const toml::array* list = given.as_array())
      return edits_.insert(span_of(given).begin + 1,
                           fmt::format("\"{}\"{}", options, list->empty() ? "" : ", "));
    edits_.insert(text_.find_last_not_of("\"'", span_of(given).end - 1) + 1, " " + options);
  }

  void add(const toml::table& table, const std::string& pair) {
    const toml::node* last = nullptr;
    for (const auto& member : table) {
      const toml::node& value = member.second;
      const toml::table* inner = (value.is_array_of_tables() ? item_of(value, 0) : value).as_table();
      if ((inner == nullptr || inner->is_inline()) &&
          (last == nullptr || last->source().begin < value.source().begin))
        last = &value;
    }
    if (last != nullptr) return add_after(table, *last, pair);
    if (table.is_inline())
      return edits_.insert(span_of(table).begin + 1, " " + pair + (table.empty() ? " " : ","));
    edits_.insert(text_.find_first_of("\r\n", span_of(table).begin), "\n" + pair);
  }

  [[nodiscard]] const Edits& edits() const { return edits_; }

 private:
  // toml++ counts columns in code points, after any byte order mark.
  [[nodiscard]] std::size_t offset_of(const toml::source_position& position) const {
    std::size_t at = text_.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    for (std::size_t line = 1; line < position.line; ++line) at = text_.find('\n', at) + 1;
    for (std::size_t column = 1; column < position.column && at < text_.size(); ++column) {
      while (++at < text_.size() && (text_[at] & 0xC0) == 0x80) continue;
    }
    return at;
  }

  [[nodiscard]] Span span_of(const toml::node& node) const {
    return {offset_of(node.source().begin), offset_of(node.source().end)};
  }

  void add_after(const toml::table& table, const toml::node& value, const std::string& pair) {
    if (table.is_inline()) return edits_.insert(span_of(value).end, ", " + pair);
    const std::size_t line = line_around(text_, span_of(value).begin).begin;
    const std::string indentation = Span{line, text_.find_first_not_of(" \t", line)}.of(text_);
    edits_.insert(std::min(text_.find_first_of("\r\n", span_of(value).end), text_.size()),
                  "\n" + indentation + pair);
  }

  const std::string& text_;
  toml::table document_;
  Edits edits_;
};

std::string term_of(const Expression& expression) {
  return expression.plain ? number_text(*expression.plain) : expression.text;
}

std::string value_text(const std::string& term) {
  return term.find_first_not_of("0123456789") == std::string::npos ? term : nlohmann::json(term).dump();
}

std::string list_text(std::vector<std::string> terms) {
  std::ranges::transform(terms, terms.begin(), value_text);
  return fmt::format("[{}]", fmt::join(terms, ", "));
}

bool uses_argument(const Relaunch& relaunch, std::size_t index) {
  std::vector<Formula> formulas = relaunch.global;
  formulas.insert(formulas.end(), relaunch.local.begin(), relaunch.local.end());
  for (const AddedArgument& argument : relaunch.arguments) formulas.push_back(argument.value);
  return std::ranges::any_of(formulas, [&](const Formula& formula) {
    return formula.find(old_side("arg", index)) != Formula::npos;
  });
}

// A captured launch has the program's groups and arguments as plain numbers. Those that a second kernel's
// formulas use get names, so that the formulas hold for the program's other launches too.
void name_captured_numbers(const Experiment& experiment, const LaunchSpec& spec, const toml::table& launch,
                           const Relaunch& relaunch, LaunchTerms& old, Writer& writer) {
  const auto has = [&](const std::string& name) {
    return std::ranges::count(experiment.variables, name, &Variable::name) > 0;
  };
  if (!has("GLOBAL_0") || experiment.variants.size() > 1 || experiment.variants.front().launches.size() > 1)
    return;
  for (std::size_t side = 0; side < spec.local.size(); ++side) {
    const std::string name = fmt::format("LOCAL_{}", side);
    if (relaunch.kernel.empty() || !relaunch.assumptions.empty() || !spec.local[side].plain || has(name))
      continue;
    writer.add_parameter(name, std::exchange(old.local[side], name));
  }
  for (std::size_t index = 0; index < spec.args.size(); ++index) {
    const std::string name = fmt::format("ARG_{}", index);
    if (!spec.args[index].value.plain || !uses_argument(relaunch, index) || has(name)) continue;
    writer.add_parameter(name, std::exchange(old.args[index], name));
    const toml::node& argument = item_of(launch.at("args"), index);
    writer.replace(argument.is_table() ? argument.as_table()->at("local_bytes") : argument, value_text(name));
  }
}

void write_launch(const Experiment& experiment, const LaunchSpec& spec, const toml::table& launch,
                  const Relaunch& relaunch, Writer& writer) {
  LaunchTerms old;
  std::ranges::transform(spec.global, std::back_inserter(old.global), term_of);
  std::ranges::transform(spec.local, std::back_inserter(old.local), term_of);
  for (const ArgumentSpec& argument : spec.args) old.args.push_back(term_of(argument.value));
  name_captured_numbers(experiment, spec, launch, relaunch, old, writer);
  const LaunchTerms made = spelled(relaunch, old);
  if (!relaunch.kernel.empty()) writer.set(launch, "kernel", "kernel", value_text(relaunch.kernel));
  if (made.global != old.global) writer.set(launch, "global", "global", list_text(made.global));
  if (made.local != old.local && !made.local.empty())
    writer.set(launch, "local", "global", list_text(made.local));
  if (launch.contains("global_offset") && made.global.size() != old.global.size())
    writer.set(launch, "global_offset", "global",
               list_text(std::vector<std::string>(made.global.size(), "0")));
  std::vector<std::string> added;
  added.reserve(made.args.size());
  for (std::size_t index = 0; index < made.args.size(); ++index)
    added.push_back(
        fmt::format(fmt::runtime(relaunch.arguments[index].is_local() ? "{{ local_bytes = {} }}" : "{}"),
                    value_text(made.args[index])));
  if (!added.empty()) writer.append(launch.at("args"), fmt::to_string(fmt::join(added, ", ")));
}

}  // namespace

std::string with_change(const std::string& text, const Experiment& experiment, const VariantChange& change) {
  Writer writer(text);
  const auto variant = std::ranges::find(experiment.variants, change.variant, &VariantSpec::name);
  const std::size_t index = variant - experiment.variants.begin();
  for (const auto& [position, relaunch] : change.relaunches)
    write_launch(experiment, variant->launches.at(position), writer.launch(index, position), relaunch,
                 writer);
  // By default a variant has the name of its first kernel.
  if (change.relaunches.contains(0) && !change.relaunches.at(0).kernel.empty() &&
      !writer.variant(index).contains("name"))
    writer.add(writer.variant(index), "name = " + nlohmann::json(change.variant).dump());
  if (!change.options.empty())
    writer.add_options(writer.variant(index), fmt::to_string(fmt::join(change.options, " ")));
  const std::string changed = writer.edits().applied_to(text);
  return text.find("\r\n") == std::string::npos ? changed
                                                : std::regex_replace(changed, std::regex("\r?\n"), "\r\n");
}

}  // namespace clwhy::why
