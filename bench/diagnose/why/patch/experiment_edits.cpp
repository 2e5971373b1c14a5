#include "diagnose/why/patch/experiment_edits.hpp"

#include <toml++/toml.h>

#include <algorithm>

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

  [[nodiscard]] std::string spelling(const toml::node& node) const { return span_of(node).of(text_); }

  void swap_sides(const toml::table& launch, const char* key, std::pair<std::size_t, std::size_t> sides) {
    if (!launch.contains(key)) return;
    const toml::node& one = item_of(launch.at(key), sides.first);
    const toml::node& other = item_of(launch.at(key), sides.second);
    edits_.replace(span_of(one), spelling(other));
    edits_.replace(span_of(other), spelling(one));
  }

  void set_sides(const toml::table& launch, const char* key, const std::vector<std::size_t>& sides) {
    if (!launch.contains(key))
      return add_after(launch, launch.at("global"), fmt::format("{} = {}", key, sides));
    for (std::size_t side = 0; side < sides.size(); ++side)
      edits_.replace(span_of(item_of(launch.at(key), side)), std::to_string(sides[side]));
  }

  void add_options(const toml::table& owner, const std::string& options) {
    if (!owner.contains("options")) return add(owner, fmt::format("options = \"{}\"", options));
    const toml::node& given = owner.at("options");
    if (const toml::array* list = given.as_array())
      return edits_.insert(span_of(given).begin + 1,
                           fmt::format("\"{}\"{}", options, list->empty() ? "" : ", "));
    edits_.insert(text_.find_last_not_of("\"'", span_of(given).end - 1) + 1, " " + options);
  }

  void add_defines(const toml::table& owner, const std::vector<std::string>& pairs) {
    const toml::table* given = owner["defines"].as_table();
    if (given == nullptr) return add(owner, fmt::format("defines = {{ {} }}", fmt::join(pairs, ", ")));
    if (given->is_inline()) return add(*given, fmt::to_string(fmt::join(pairs, ", ")));
    const bool has_header = text_[span_of(*given).begin] == '[';
    for (const std::string& pair : pairs) add(*given, (has_header ? "" : "defines.") + pair);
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

  const std::string& text_;
  toml::table document_;
  Edits edits_;
};

// The kernel's source then asks for the other dimensions, whoever launches it.
void swap_everywhere(const Experiment& experiment, const VariantSpec& owner, const std::string& kernel,
                     std::pair<std::size_t, std::size_t> sides, Writer& writer) {
  for (std::size_t index = 0; index < experiment.variants.size(); ++index) {
    const VariantSpec& variant = experiment.variants[index];
    for (std::size_t launch = 0; launch < variant.launches.size(); ++launch) {
      const LaunchSpec& spec = variant.launches[launch];
      if (&variant == &owner || variant.source != owner.source || spec.kernel != kernel ||
          spec.global.size() <= sides.second)
        continue;
      for (const char* key : {"global", "local", "global_offset"})
        writer.swap_sides(writer.launch(index, launch), key, sides);
    }
  }
}

void write_variant(const Experiment& experiment, std::size_t index, const Rewrite& rewrite, Writer& writer) {
  const VariantSpec& variant = experiment.variants[index];
  std::set<std::string> options;
  std::map<std::string, std::string> defines;
  for (const auto& [number, change] : rewrite.changes) {
    const toml::table& launch = writer.launch(index, number);
    if (change.swapped) {
      for (const char* key : {"global", "global_offset"}) writer.swap_sides(launch, key, *change.swapped);
      if (change.swaps_group) writer.swap_sides(launch, "local", *change.swapped);
      swap_everywhere(experiment, variant, variant.launches[number].kernel, *change.swapped, writer);
    } else if (!change.global.empty()) {
      writer.set_sides(launch, "global", change.global);
    }
    if (!change.local.empty() && !change.swaps_group) writer.set_sides(launch, "local", change.local);
    options.insert(change.options.begin(), change.options.end());
    for (const CompiledArgument& argument : change.compiled)
      defines[argument.define.name] =
          argument.define.name + " = " + writer.spelling(item_of(launch.at("args"), argument.index));
  }
  if (!options.empty()) writer.add_options(writer.variant(index), fmt::to_string(fmt::join(options, " ")));
  std::vector<std::string> pairs(defines.size());
  std::ranges::transform(defines, pairs.begin(), [](const auto& named) { return named.second; });
  if (!pairs.empty()) writer.add_defines(writer.variant(index), pairs);
}

}  // namespace

Edits experiment_edits(const std::string& text, const Experiment& experiment,
                       const std::map<std::string, Rewrite>& rewrites) {
  Writer writer(text);
  for (std::size_t index = 0; index < experiment.variants.size(); ++index) {
    const auto rewrite = rewrites.find(experiment.variants[index].name);
    if (rewrite != rewrites.end()) write_variant(experiment, index, rewrite->second, writer);
  }
  return writer.edits();
}

}  // namespace clwhy::why
