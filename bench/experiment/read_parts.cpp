#include "experiment/read_parts.hpp"

#include <algorithm>
#include <regex>

#include "support/spelling.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kMostMembers = 1024;
constexpr std::size_t kMostRawBytes = 8192;

bool is_set(const Field& table, const char* key) { return table.find(key) && table.at(key).flag(); }

template <class Known>
std::string one_of(const Field& field, const std::vector<Known>& known) {
  std::string word = field.text();
  std::ranges::transform(word, word.begin(), [](unsigned char letter) { return std::tolower(letter); });
  std::vector<std::string> words(known.size());
  std::ranges::transform(known, words.begin(), &Known::word);
  if (std::ranges::count(words, word) == 0)
    field.refuse(unknown(field.key() + " value", field.text(), words));
  return word;
}

FillSpec read_fill(const Field& field) {
  using Kind = FillSpec::Kind;
  if (!field.node().is_table()) {
    const Expression value = field.expression();
    if (value.text == "random") return {Kind::random};
    if (value.text == "counting") return {Kind::counting};
    if (value.text == "permutation") return {Kind::permutation};
    if (value.text.ends_with(".npy") || value.text.ends_with(".bin"))
      field.refuse(fmt::format("to fill from a file, write fill = {{ file = \"{}\" }}", value.text));
    return {Kind::constant, {value}};
  }
  field.allow({"random", "counting", "sorted", "file"});
  if (field.members().size() != 1) field.refuse("fill takes one of random, counting, sorted and file");
  const Field only = field.members().front();
  if (only.key() == "file") return {Kind::file, {}, {only.place(), only.path()}};
  const Kind kind = only.key() == "random"   ? Kind::random
                    : only.key() == "sorted" ? Kind::sorted
                                             : Kind::counting;
  return {kind, only.expressions(2, 2)};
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

std::optional<ImageSpec> read_image(const Field& field, const Element& element) {
  if (!field.find("image")) {
    for (const std::string key : {"channels", "normalized"}) {
      if (field.find(key)) field.at(key).refuse(key + " is for an image, which has image = [width, height]");
    }
    return std::nullopt;
  }
  if (field.find("count")) field.at("count").refuse("an image has no count: its sides and channels give it");
  ImageSpec image{field.at("image").expressions(1, 3), {.normalized = is_set(field, "normalized")}};
  if (const auto channels = field.find("channels"))
    image.format.channels = one_of(*channels, channel_orders());
  if (find_channel_type(name_of(element), image.format.normalized) == nullptr) {
    field.at("type").refuse(image.format.normalized
                                ? "a normalized image has type char, uchar, short or ushort"
                                : "no image has type " + name_of(element));
  }
  return image;
}

// Returns how they are nested.
std::string add_numbers(const Field& field, std::vector<Expression>& numbers) {
  if (!field.node().is_array()) {
    numbers.push_back(field.expression());
    return "#";
  }
  std::vector<std::string> parts;
  for (const Field& item : field.items(1, kMostMembers)) parts.push_back(add_numbers(item, numbers));
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

ImageSampler read_sampler(const Field& field) {
  field.allow({"sampler", "addressing", "normalized"});
  ImageSampler sampler{.filter = one_of(field.at("sampler"), sampler_filters()),
                       .normalized = is_set(field, "normalized")};
  if (const auto mode = field.find("addressing"))
    sampler.addressing = one_of(*mode, sampler_addressing_modes());
  if (sampler.addressing.ends_with("repeat") && !sampler.normalized)
    field.refuse(sampler.addressing + " needs normalized = true");
  return sampler;
}

RawValue read_raw(const Field& field) {
  std::string digits = field.text();
  std::erase_if(digits, [](unsigned char letter) { return std::isspace(letter) != 0; });
  const bool is_hex =
      std::ranges::all_of(digits, [](unsigned char letter) { return std::isxdigit(letter) != 0; });
  if (!is_hex || digits.empty() || digits.size() % 2 != 0 || digits.size() > 2 * kMostRawBytes)
    field.refuse(fmt::format(
        "raw takes two hexadecimal digits for each of 1 to {} bytes, such as \"0000803f\"", kMostRawBytes));
  RawValue value;
  for (std::size_t at = 0; at < digits.size(); at += 2)
    value.bytes.push_back(std::stoi(digits.substr(at, 2), nullptr, 16));
  return value;
}

ArgumentSpec read_argument(const Field& field) {
  using Kind = ArgumentSpec::Kind;
  if (field.node().is_array()) {
    ArgumentSpec list{Kind::list};
    list.nesting = add_numbers(field, list.numbers);
    return list;
  }
  if (!field.node().is_table()) return {Kind::plain, field.expression()};
  if (field.find("sampler")) return {.kind = Kind::fixed, .fixed = read_sampler(field)};
  if (const auto buffer = field.find("buffer")) {
    field.allow({"buffer", "offset", "cast"});
    const auto offset = field.find("offset");
    return {Kind::view,
            {buffer->place(), buffer->text()},
            {offset ? offset->expression() : Expression{field.place(), "0", 0}},
            is_set(field, "cast")};
  }
  field.allow({"local_bytes", "buffer", "sampler", "raw", "null"});
  if (field.members().size() != 1)
    field.refuse("an argument in braces takes one of local_bytes, buffer, sampler, raw and null");
  if (const auto raw = field.find("raw")) return {.kind = Kind::fixed, .fixed = read_raw(*raw)};
  if (is_set(field, "null")) return {.kind = Kind::fixed, .fixed = NullPointer{}};
  return {Kind::local, field.at("local_bytes").expression()};
}

// As many as global has, or none.
std::vector<Expression> read_sides(const Field& launch, const char* key, std::size_t dimensions) {
  const std::optional<Field> field = launch.find(key);
  if (!field) return {};
  std::vector<Expression> sides = field->expressions(1, 3);
  if (sides.size() != dimensions)
    field->refuse(fmt::format("{} has {} dimensions, and global has {}", key, sides.size(), dimensions));
  return sides;
}

}  // namespace

std::string identifier(const Field& field, const std::string& name, std::size_t longest) {
  static const std::regex word("[A-Za-z_][A-Za-z0-9_]*");
  if (name.size() <= longest && std::regex_match(name, word)) return name;
  field.refuse(fmt::format("\"{}\" must be up to {} of A-Z, a-z, 0-9 and _, and not start with a digit", name,
                           longest));
}

BufferSpec read_buffer(const Field& field, const Field& top) {
  field.allow({"type", "count", "fill", "output", "scratch", "expect", "tolerance", "image", "channels",
               "normalized"});
  const Field type = field.at("type");
  const std::optional<Element> element = element_named(type.text());
  if (!element) type.refuse(unknown("type", type.text(), element_names()));
  BufferSpec buffer{
      .name = identifier(field, field.key()), .element = *element, .image = read_image(field, *element)};
  buffer.count = buffer.image ? buffer.image->sides.front() : field.at("count").expression();
  if (const auto fill = field.find("fill")) buffer.fill = read_fill(*fill);
  if (const auto expect = field.find("expect")) buffer.expect = {expect->place(), expect->path()};
  buffer.tolerance = read_tolerance(field.find("tolerance") ? field : top);

  buffer.role = is_set(field, "output")    ? Role::output
                : is_set(field, "scratch") ? Role::scratch
                                           : Role::input;
  if (is_set(field, "scratch") && is_set(field, "output"))
    field.refuse(buffer.name + " cannot be both scratch and an output");
  if (buffer.role != Role::output && (buffer.expect || field.find("tolerance"))) {
    field.refuse(buffer.name + " needs output = true to have expect or tolerance");
  }
  if (buffer.role == Role::input && !buffer.fill) {
    field.refuse(buffer.name + " needs a fill, output = true or scratch = true");
  }
  return buffer;
}

const std::vector<std::string>& launch_keys() {
  static const std::vector<std::string> keys{"kernel",        "args",     "global", "local",
                                             "global_offset", "round_up", "repeat", "swap"};
  return keys;
}

LaunchSpec read_launch(const Field& field) {
  const Field kernel = field.at("kernel");
  const Field args = field.at("args");
  LaunchSpec launch{.kernel = identifier(kernel, kernel.text(), kLongestKernelName),
                    .kernel_place = kernel.place(),
                    .args_place = args.place(),
                    .global = field.at("global").expressions(1, 3)};
  for (const Field& argument : args.items(0, kMostArguments)) launch.args.push_back(read_argument(argument));
  launch.local = read_sides(field, "local", launch.global.size());
  launch.global_offset = read_sides(field, "global_offset", launch.global.size());
  launch.rounds_up = !field.find("round_up") || is_set(field, "round_up");
  if (const auto repeat = field.find("repeat")) launch.repeat = repeat->expression();
  if (const auto swap = field.find("swap")) {
    launch.swap = swap->expressions(2, 2);
    if (!launch.repeat) swap->refuse("swap needs repeat, the number of launches");
  }
  return launch;
}

}  // namespace clwhy
