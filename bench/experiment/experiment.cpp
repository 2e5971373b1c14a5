#include "experiment/experiment.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "experiment/field.hpp"
#include "run/kernel_files.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/spelling.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kLongestName = 64;
constexpr std::size_t kMostCases = 1024;  // the points of the sweep times the variants
constexpr std::size_t kMostLaunches = 64;
constexpr std::size_t kMostArguments = 128;

template <class Item>
std::vector<std::string> names_of(const std::vector<Item>& items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Item::name);
  return names;
}

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// For expressions and the compiler.
std::string identifier(const Field& field, const std::string& name) {
  const bool is_valid =
      !name.empty() && name.size() <= kLongestName && std::ranges::all_of(name, is_word_letter);
  if (is_valid && (name[0] < '0' || name[0] > '9')) return name;
  field.refuse(fmt::format("\"{}\" must be up to {} of A-Z, a-z, 0-9 and _, and not start with a digit", name,
                           kLongestName));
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
    std::set<double> seen;
    for (const Expression& value : variable.values) {
      if (variable.is_swept && !value.plain) value.place.refuse("a list holds plain numbers, without quotes");
      if (!value.plain) continue;
      if (!std::isfinite(*value.plain)) value.place.refuse(variable.name + " must be finite");
      if (!seen.insert(*value.plain).second)
        value.place.refuse(variable.name + " lists " + value.text + " twice");
    }
    variables.push_back(variable);
  }
  return variables;
}

FillSpec read_fill(const Field& field) {
  using Kind = FillSpec::Kind;
  if (!field.node().is_table()) {
    const Expression value = field.expression();
    if (value.text == "random") return {Kind::random};
    if (value.text == "counting") return {Kind::counting};
    return {Kind::constant, {value}};
  }
  field.allow({"random", "counting", "file"});
  if (field.members().size() != 1) field.refuse("fill takes one of random, counting and file");
  const Field only = field.members().front();
  if (only.key() == "file") return {Kind::file, {}, {only.place(), only.path()}};
  return {only.key() == "random" ? Kind::random : Kind::counting, only.expressions(2, 2)};
}

std::optional<ToleranceSpec> read_tolerance(const Field& owner) {
  const std::optional<Field> field = owner.find("tolerance");
  if (!field) return std::nullopt;
  const Expression zero{field->place(), "0", 0};
  if (!field->node().is_table()) return ToleranceSpec{field->expression(), zero};
  field->allow({"absolute", "relative"});
  const auto part = [&](const char* key) { return field->find(key) ? field->at(key).expression() : zero; };
  return ToleranceSpec{part("absolute"), part("relative")};
}

BufferSpec read_buffer(const Field& field, const Field& top) {
  field.allow({"type", "count", "fill", "output", "scratch", "expect", "tolerance"});
  const Field type = field.at("type");
  const std::optional<Element> element = element_named(type.text());
  if (!element) type.refuse(unknown("type", type.text(), element_names()));
  BufferSpec buffer{identifier(field, field.key()), *element, field.at("count").expression()};
  if (const auto fill = field.find("fill")) buffer.fill = read_fill(*fill);
  if (const auto expect = field.find("expect")) buffer.expect = {expect->place(), expect->path()};
  buffer.tolerance = read_tolerance(field.find("tolerance") ? field : top);

  const auto is_set = [&](const char* key) { return field.find(key) && field.at(key).flag(); };
  buffer.role = is_set("output") ? Role::output : is_set("scratch") ? Role::scratch : Role::input;
  if (is_set("scratch") && is_set("output"))
    field.refuse(buffer.name + " cannot be both scratch and an output");
  if (buffer.role != Role::output && (buffer.expect || field.find("tolerance"))) {
    field.refuse(buffer.name + " needs output = true to have expect or tolerance");
  }
  if (buffer.role == Role::input && !buffer.fill) {
    field.refuse(buffer.name + " needs a fill, output = true or scratch = true");
  }
  return buffer;
}

LaunchSpec read_launch(const Field& field) {
  const Field kernel = field.at("kernel");
  const Field args = field.at("args");
  LaunchSpec launch{identifier(kernel, kernel.text()),
                    kernel.place(),
                    {},
                    args.place(),
                    field.at("global").expressions(1, 3)};
  for (const Field& argument : args.items(0, kMostArguments)) {
    const bool is_local = argument.node().is_table();
    if (is_local) argument.allow({"local_bytes"});
    launch.args.push_back({(is_local ? argument.at("local_bytes") : argument).expression(), is_local});
  }
  if (const auto local = field.find("local")) {
    launch.local = local->expressions(1, 3);
    if (launch.local.size() != launch.global.size()) {
      local->refuse(fmt::format("local has {} dimensions, and global has {}", launch.local.size(),
                                launch.global.size()));
    }
  }
  return launch;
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
    field.allow({"name", "source", "options", "defines", "launch"});
    for (const Field& launch : launches->items(1, kMostLaunches)) {
      launch.allow({"kernel", "args", "global", "local"});
      variant.launches.push_back(read_launch(launch));
    }
  } else {
    field.allow({"name", "source", "options", "defines", "launch", "kernel", "args", "global", "local"});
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
    variable.place.refuse(
        fmt::format("with {}, the sweep times the variants makes {} cases, and the limit is {}",
                    variable.name, cases, kMostCases));
  }
}

}  // namespace

bool VariantSpec::takes(const BufferSpec& buffer) const {
  const auto names_it = [&](const ArgumentSpec& argument) { return argument.value.text == buffer.name; };
  return std::ranges::any_of(
      launches, [&](const LaunchSpec& launch) { return std::ranges::any_of(launch.args, names_it); });
}

Experiment read_experiment(const std::filesystem::path& path, const std::optional<std::string>& text) {
  const toml::table document = parse_toml(path, text);
  const Field top(document, "the file", path);
  top.allow({"name", "source", "options", "bytes", "flops", "tolerance", "params", "defines", "check",
             "buffers", "variant"});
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
  if (const auto bytes = top.find("bytes")) experiment.bytes = bytes->expression();
  if (const auto flops = top.find("flops")) experiment.flops = flops->expression();
  for (const Field& variant : top.at("variant").items(1, kMostCases)) {
    experiment.variants.push_back(read_variant(variant, top));
  }
  require_distinct_names(experiment);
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
