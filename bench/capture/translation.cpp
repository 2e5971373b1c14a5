#include "capture/translation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "draft/draft.hpp"
#include "experiment/expression.hpp"
#include "support/error.hpp"
#include "support/spelling.hpp"

namespace clwhy::capture {
namespace {

// A larger launch is cut to a few groups for --check.
constexpr double kMostItemsChecked = 16384;
constexpr std::size_t kSideChecked = 16;

template <class Known>
const Known& with_code(const std::vector<Known>& known, std::uint32_t code, const char* what) {
  const auto found = std::ranges::find(known, code, &Known::code);
  if (found == known.end())
    throw Unsupported(fmt::format("it uses {} that an experiment cannot have ({:#x})", what, code));
  return *found;
}

std::string raw_text(const std::vector<std::uint8_t>& bytes) {
  std::string digits;
  for (std::size_t at = 0; at < bytes.size(); ++at)
    digits += fmt::format("{}{:02x}", at > 0 && at % 4 == 0 ? " " : "", bytes[at]);
  return "{ raw = \"" + digits + "\" }";
}

// Nothing unless reading it back gives the same bits.
std::optional<std::string> exact_text(const Element& lane) {
  const double value = std::visit([](auto one) { return static_cast<double>(one); }, lane);
  if (std::isnan(value) || (is_integer(lane) && std::abs(value) >= kLargestExact)) return std::nullopt;
  if (value == 0 && std::signbit(value)) return "-0.0";
  if (const auto* single = std::get_if<float>(&lane); single != nullptr && std::isfinite(value)) {
    const double shortest = std::stod(fmt::to_string(*single));
    if (static_cast<float>(shortest) == *single) return float_text(shortest);
  }
  return is_integer(lane) ? number_text(value) : float_text(value);
}

std::string value_text(const std::vector<std::uint8_t>& bytes, const std::optional<Lanes>& lanes) {
  if (!lanes || bytes.size() != lanes->stored_count() * size_of(lanes->type)) return raw_text(bytes);
  std::vector<std::string> numbers;
  for (std::size_t lane = 0; lane < lanes->count; ++lane) {
    const std::optional<std::string> text =
        exact_text(element_at(std::as_bytes(std::span(bytes)), lane, lanes->type));
    if (!text) return raw_text(bytes);
    numbers.push_back(*text);
  }
  return numbers.size() == 1 ? numbers.front() : list_text(numbers);
}

std::string sampler_text(const SamplerRecord& sampler) {
  return fmt::format(R"({{ sampler = "{}", addressing = "{}", normalized = {} }})",
                     with_code(sampler_filters(), sampler.filter, "a filter").word,
                     with_code(sampler_addressing_modes(), sampler.addressing, "an addressing mode").word,
                     sampler.normalized);
}

class Translator {
 public:
  Translator(const Saved& saved, bool poisons_outputs)
      : saved_(saved), record_(saved.record), poisons_outputs_(poisons_outputs) {}

  Translation run() {
    const std::vector<Inspected>& parameters = saved_.signature.parameters;
    if (parameters.size() != record_.arguments.size())
      throw Unsupported(
          "when it is rebuilt from its source, the kernel has a different number of parameters");
    draft_.name = saved_.source.kernel;
    draft_.source = saved_.source.file;
    draft_.options = saved_.source.user->options;
    draft_.captured_on = trimmed_name(record_.device);
    draft_.comment =
        fmt::format("{} of this kernel, captured on {}. The .bin files hold the program's own data.",
                    saved_.calls == 1 ? "The only launch" : fmt::format("One of {} launches", saved_.calls),
                    record_.device);
    DraftVariant variant{.name = "captured", .kernel = saved_.source.kernel};
    for (std::size_t index = 0; index < parameters.size(); ++index)
      variant.args.push_back(
          {argument_text(parameters[index], record_.arguments[index]), parameters[index].declared.text()});
    add_sizes(variant);
    draft_.variants.push_back(variant);
    return {toml_text(draft_), data_};
  }

 private:
  struct Made {
    std::string name;
    Element element;
  };

  std::string argument_text(const Inspected& parameter, const ArgumentRecord& argument) {
    const KernelParameter& declared = parameter.declared;
    if (declared.is_local) return fmt::format("{{ local_bytes = {} }}", argument.size);
    if (declared.is_sampler() && argument.sampler) return sampler_text(*argument.sampler);
    if (!declared.is_pointer() && !declared.is_image() && !declared.is_sampler())
      return value_text(argument.bytes, parameter.lanes);
    if (std::ranges::count(argument.bytes, 0) == std::ssize(argument.bytes)) return "{ null = true }";
    if (!argument.memory)
      throw Unsupported(fmt::format("its argument {} was made through an extension", declared.name));

    if (!made_.contains(*argument.memory)) made_[*argument.memory] = add_buffer(*argument.memory, parameter);
    const auto& [name, element] = made_.at(*argument.memory);
    const bool is_cast =
        declared.is_pointer() && parameter.lanes && parameter.lanes->type.index() != element.index();
    if (argument.offset == 0 && !is_cast) return string_text(name);
    return fmt::format(
        "{{ buffer = {}{}{} }}", string_text(name),
        argument.offset > 0 ? fmt::format(", offset = {}", argument.offset / size_of(element)) : "",
        is_cast ? ", cast = true" : "");
  }

  Made add_buffer(std::size_t index, const Inspected& first) {
    const MemoryRecord& memory = record_.memories.at(index);
    Made made{unused_name(first.declared.name, draft_), first.lanes ? first.lanes->type : std::uint8_t{}};
    DraftBuffer buffer{made.name};
    if (memory.image) {
      const ChannelType& type = with_code(channel_types(), memory.image->type, "an image format");
      made.element = *element_named(type.element);
      buffer.keys = {{"image", fmt::format("{}", memory.image->sides)},
                     {"channels",
                      string_text(with_code(channel_orders(), memory.image->order, "an image format").word)}};
      if (type.normalized) buffer.keys.emplace_back("normalized", "true");
    }
    const std::size_t count = std::max<std::size_t>(memory.bytes / size_of(made.element), 1);
    if (!memory.image) buffer.keys.emplace_back("count", fmt::to_string(count));
    buffer.keys.insert(buffer.keys.begin(), {"type", string_text(name_of(made.element))});
    add_data(index, count * size_of(made.element), buffer);
    if (memory.has_changed && !memory.image && size_of(made.element) == 1)
      buffer.comment = fmt::format(
          "Compared byte for byte. If these bytes are floats, allow for rounding: give that type and its "
          "count, and pass it as {{ buffer = \"{}\", cast = true }}.",
          made.name);
    draft_.buffers.push_back(buffer);
    return made;
  }

  void add_data(std::size_t index, std::size_t bytes, DraftBuffer& buffer) {
    bool loads = false;
    bool stores = false;
    for (std::size_t position = 0; position < record_.arguments.size(); ++position) {
      if (record_.arguments[position].memory != index) continue;
      loads |= saved_.signature.parameters[position].loads;
      stores |= saved_.signature.parameters[position].stores;
    }
    const bool has_changed = record_.memories[index].has_changed;
    const bool is_idle = std::ranges::none_of(record_.memories, &MemoryRecord::has_changed);
    const bool is_output =
        has_changed || (stores && (saved_.signature.is_analysed || is_idle || record_.memories[index].image));
    const auto file = [&](bool is_after) {
      const bool differs = is_after && has_changed;
      data_.push_back({data_file(saved_.take, index, differs ? "after" : "before"),
                       buffer.name + (differs ? ".expected.bin" : ".bin"), bytes});
      return string_text(data_.back().name);
    };
    if (!is_output || loads || !poisons_outputs_)
      buffer.keys.emplace_back("fill", "{ file = " + file(false) + " }");
    if (is_output) buffer.keys.insert(buffer.keys.end(), {{"output", "true"}, {"expect", file(true)}});
  }

  void add_sizes(DraftVariant& variant) {
    const std::vector<std::size_t>& global = record_.global;
    const std::vector<std::size_t>& local = record_.local;
    const bool is_large =
        std::reduce(global.begin(), global.end(), 1.0, std::multiplies<double>()) > kMostItemsChecked;
    std::vector<std::string> sides;
    for (std::size_t side = 0; side < global.size(); ++side) {
      const std::string name = unused_name(fmt::format("GLOBAL_{}", side), draft_);
      draft_.params.emplace_back(name, fmt::to_string(global[side]));
      if (is_large)
        draft_.check.emplace_back(
            name, fmt::to_string(std::min(global[side], local.empty() ? kSideChecked : 2 * local[side])));
      sides.push_back(string_text(name));
    }
    variant.keys.emplace_back("global", list_text(sides));
    if (!local.empty()) variant.keys.emplace_back("local", fmt::format("{}", local));
    if (std::ranges::count(record_.global_offset, 0) < std::ssize(record_.global_offset))
      variant.keys.emplace_back("global_offset", fmt::format("{}", record_.global_offset));
    if (Launch{.global = global, .local = local}.rounded_global() != global)
      variant.keys.emplace_back("round_up", "false");
  }

  const Saved& saved_;
  const LaunchRecord& record_;
  bool poisons_outputs_;
  Draft draft_;
  std::map<std::size_t, Made> made_;  // by the memory's index
  std::vector<DataMove> data_;
};

}  // namespace

Translation translate(const Saved& saved, bool poisons_outputs) {
  return Translator(saved, poisons_outputs).run();
}

}  // namespace clwhy::capture
