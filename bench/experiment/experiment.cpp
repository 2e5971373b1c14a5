#include "experiment/experiment.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>
#include <sstream>

#include "experiment/counterparts.hpp"
#include "experiment/read_parts.hpp"
#include "run/kernel_files.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/spelling.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kMostCases = 1024;  // the points of the sweep times the variants
constexpr std::size_t kMostLaunches = 64;

template <class Item>
std::vector<std::string> names_of(const std::vector<Item>& items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Item::name);
  return names;
}

// For a case's name, where / : and ; have meanings, and a leading sign would make a formula of a CSV cell.
std::string title(const Field& field) {
  std::string name = field.text();
  const auto is_letter = [](unsigned char letter) { return is_word_letter(letter) || letter > 127; };
  const auto is_allowed = [&](char letter) { return is_letter(letter) || letter == ' ' || letter == '-'; };
  if (name.size() <= kLongestName && is_letter(name[0]) && std::ranges::all_of(name, is_allowed)) return name;
  field.refuse(fmt::format("a name must be 1 to {} letters, digits, spaces, _ and -, and not start with -",
                           kLongestName));
}

std::vector<Variable> read_variables(const std::optional<Field>& table, bool are_defines) {
  std::vector<Variable> variables;
  for (const Field& member : table ? table->members() : std::vector<Field>{}) {
    const Variable variable{identifier(member, member.key()), member.place(),
                            member.expressions(1, kMostCases), member.node().is_array(), are_defines};
    std::set<std::string> seen;
    for (const Expression& value : variable.values) {
      if (value.plain && !std::isfinite(*value.plain)) value.place.refuse(variable.name + " must be finite");
      if (!seen.insert(value.plain ? number_text(*value.plain) : value.text).second)
        value.place.refuse(variable.name + " lists " + value.text + " twice");
    }
    variables.push_back(variable);
  }
  return variables;
}

std::filesystem::path read_source(const Field& field) {
  std::filesystem::path path = field.path();
  try {
    read_text(path, kLargestSourceKiB);
  } catch (const Refusal& cause) {
    field.refuse(cause.what());
  }
  return path;
}

VariantSpec read_variant(const Field& field, const Field& top) {
  for (const std::string key : {"bytes", "flops", "tolerance"}) {
    if (field.find(key)) field.at(key).refuse(key + " is for all variants, and goes above the first table");
  }
  VariantSpec variant{.place = field.place()};
  if (const auto launches = field.find("launch")) {
    field.allow({"name", "source", "options", "defines", "launch", "repeat"});
    for (const Field& launch : launches->items(1, kMostLaunches)) {
      launch.allow(launch_keys());
      variant.launches.push_back(read_launch(launch));
    }
    if (const auto repeat = field.find("repeat")) variant.repeat = repeat->expression();
  } else {
    std::vector<std::string> keys{"name", "source", "options", "defines", "launch"};
    keys.insert(keys.end(), launch_keys().begin(), launch_keys().end());
    field.allow(keys);
    variant.launches.push_back(read_launch(field));
  }
  variant.name = field.find("name") ? title(field.at("name")) : variant.launches.front().kernel;
  variant.source = read_source((field.find("source") ? field : top).at("source"));
  for (const Field& owner : {top, field}) {
    if (!owner.find("options")) continue;
    for (const Field& part : owner.at("options").items(0, kMostArguments)) {
      variant.options += (variant.options.empty() ? "" : " ") + part.text();
    }
  }
  variant.defines = read_variables(field.find("defines"), true);
  for (const Variable& define : variant.defines) {
    if (define.is_swept) define.place.refuse("only [params] and [defines] can sweep a list");
  }
  return variant;
}

void require_distinct_names(const Experiment& experiment) {
  std::set<std::string> words;
  const auto claim = [](std::set<std::string>& taken, const std::string& name, const Place& place) {
    if (!taken.insert(name).second) place.refuse(name + " already names a parameter, a define or a buffer");
  };
  for (const Variable& variable : experiment.variables) claim(words, variable.name, variable.place);
  for (const BufferSpec& buffer : experiment.buffers) claim(words, buffer.name, buffer.count.place);
  std::set<std::string> variants{"compare"};
  for (const VariantSpec& variant : experiment.variants) {
    std::set<std::string> own_words = words;
    for (const Variable& define : variant.defines) claim(own_words, define.name, define.place);
    if (variants.insert(variant.name).second) continue;
    variant.place.refuse("the name " + variant.name +
                         " is taken. Give this variant another, as name = \"...\"");
  }
}

void require_bounded_sweep(const Experiment& experiment) {
  double cases = static_cast<double>(experiment.variants.size());
  for (const Variable& variable : experiment.variables) {
    cases *= static_cast<double>(variable.values.size());
    if (cases <= kMostCases) continue;
    variable.place.refuse(fmt::format("sweeping {} over all variants gives {} cases, and the limit is {}",
                                      variable.name, cases, kMostCases));
  }
}

// A define that is one name or one literal of C, and no formula, goes to the compiler as it is.
void find_words(Variable& variable, bool is_define, const std::vector<std::string>& known) {
  static const std::regex word(
      R"([A-Za-z_]\w*|[-+]?(0[xX][\w.]+([pP][-+]?\d+\w*)?|[\d.]+([eE][-+]?\d+)?([fFhH]|[uUlL]{1,2})))");
  for (Expression& value : variable.values) {
    value.is_word = is_define && !value.plain && std::regex_match(value.text, word) &&
                    std::ranges::count(known, value.text) == 0;
    if (variable.is_swept && variable.values.size() > 1 && !value.plain && !value.is_word)
      value.place.refuse(std::string("a list holds plain numbers, without quotes") +
                         (is_define ? ", or words such as \"float4\"" : ""));
  }
}

void find_words(Experiment& experiment) {
  const std::vector<std::string> shared = names_of(experiment.variables);
  for (Variable& variable : experiment.variables) find_words(variable, variable.is_define, shared);
  for (Variable& smaller : experiment.check)
    find_words(smaller, std::ranges::find(experiment.variables, smaller.name, &Variable::name)->is_define,
               shared);
  for (VariantSpec& variant : experiment.variants) {
    std::vector<std::string> known = names_of(variant.defines);
    known.insert(known.end(), shared.begin(), shared.end());
    for (Variable& define : variant.defines) find_words(define, true, known);
  }
}

// It holds under --check too.
void apply_setting(const Variable& setting, Experiment& experiment) {
  std::vector<std::string> names;
  const auto apply_to = [&](std::vector<Variable>& variables, bool can_sweep) {
    for (Variable& variable : variables) {
      names.push_back(variable.name);
      if (variable.name != setting.name) continue;
      if (setting.is_swept && !can_sweep)
        setting.place.refuse("only [params] and [defines] can sweep a list");
      variable.values = setting.values;
      variable.is_swept |= setting.is_swept;
    }
  };
  apply_to(experiment.variables, true);
  for (VariantSpec& variant : experiment.variants) apply_to(variant.defines, false);
  if (std::ranges::count(names, setting.name) == 0)
    setting.place.refuse(unknown("name", setting.name, names));
  std::erase_if(experiment.check, [&](const Variable& smaller) { return smaller.name == setting.name; });
}

}  // namespace

Variable read_setting(const std::string& setting) {
  const Place place{"--set " + setting, 0};
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos) place.refuse("expected NAME=VALUE");
  const std::string value = setting.substr(equals + 1);
  const bool is_bare_list =
      value.find(',') != std::string::npos && value.find_first_of("[(") == std::string::npos;
  std::string name = setting.substr(0, equals);
  std::erase(name, ' ');
  toml::table table;
  try {
    table.insert(name,
                 toml::parse(is_bare_list ? "value = [" + value + "]" : "value = " + value).at("value"));
  } catch (const toml::parse_error&) {
    // An expression or a word needs no quotes here.
    toml::array words;
    std::istringstream list(value);
    for (std::string word; is_bare_list && std::getline(list, word, ',');) words.push_back(word);
    if (is_bare_list) table.insert(name, words);
    if (!is_bare_list) table.insert(name, value);
  }
  return read_variables(Field(table, name, place), false).front();
}

bool VariantSpec::takes(const BufferSpec& buffer) const {
  const auto names_it = [&](const ArgumentSpec& argument) { return argument.names(buffer.name); };
  return std::ranges::any_of(
      launches, [&](const LaunchSpec& launch) { return std::ranges::any_of(launch.args, names_it); });
}

Experiment read_experiment(const std::filesystem::path& path, const std::vector<std::string>& settings,
                           const std::optional<std::string>& text) {
  const toml::table document = parse_toml(path, text);
  const Field top(document, "the file", path);
  top.allow({"name", "source", "options", "bytes", "flops", "tolerance", "params", "defines", "check",
             "buffers", "variant", "captured_on"});
  Experiment experiment{title(top.at("name")), read_variables(top.find("params"), false),
                        read_variables(top.find("check"), false)};
  std::ranges::move(read_variables(top.find("defines"), true), std::back_inserter(experiment.variables));
  std::ranges::stable_sort(experiment.variables, {}, [](const Variable& one) { return one.place.line; });
  const std::vector<std::string> names = names_of(experiment.variables);
  for (const Variable& smaller : experiment.check) {
    if (std::ranges::count(names, smaller.name) == 0)
      smaller.place.refuse("in check, " + unknown("key", smaller.name, names));
  }
  for (const Field& buffer : top.at("buffers").members())
    experiment.buffers.push_back(read_buffer(buffer, top));
  if (const auto device = top.find("captured_on")) experiment.captured_on = device->text();
  if (const auto bytes = top.find("bytes")) experiment.bytes = bytes->expression();
  if (const auto flops = top.find("flops")) experiment.flops = flops->expression();
  for (const Field& variant : top.at("variant").items(1, kMostCases)) {
    experiment.variants.push_back(read_variant(variant, top));
  }
  for (const std::string& setting : settings) apply_setting(read_setting(setting), experiment);
  find_words(experiment);
  require_distinct_names(experiment);
  pair_buffers(experiment);
  require_bounded_sweep(experiment);
  if (experiment.variants.size() > 1 &&
      std::ranges::count(experiment.buffers, Role::output, &BufferSpec::role) == 0) {
    top.at("buffers").refuse(
        "no buffer has output = true, so the variants cannot be checked against each other");
  }
  return experiment;
}

std::vector<std::filesystem::path> files_read_by(const Experiment& experiment) {
  std::vector<std::filesystem::path> files;
  for (const BufferSpec& buffer : experiment.buffers) {
    if (buffer.fill && buffer.fill->kind == FillSpec::Kind::file) files.push_back(buffer.fill->file.path);
    if (buffer.expect) files.push_back(buffer.expect->path);
  }
  for (const VariantSpec& variant : experiment.variants) {
    files.push_back(variant.source);
    const Launch launch{.file = variant.source.filename(),
                        .user = UserCode{.folder = variant.source.parent_path(), .options = variant.options}};
    std::ranges::copy(headers_of(launch), std::back_inserter(files));
  }
  return files;
}

Experiment at_check_values(Experiment experiment) {
  for (const Variable& smaller : experiment.check) {
    Variable& variable = *std::ranges::find(experiment.variables, smaller.name, &Variable::name);
    variable = {smaller.name, smaller.place, smaller.values, variable.is_swept || smaller.is_swept,
                variable.is_define};
    experiment.is_reduced = true;
  }
  require_bounded_sweep(experiment);
  return experiment;
}

}  // namespace clwhy
