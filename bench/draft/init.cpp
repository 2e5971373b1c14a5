#include "draft/init.hpp"

#include <algorithm>
#include <cstring>
#include <regex>

#include "draft/draft.hpp"
#include "draft/signatures.hpp"
#include "draft/signs.hpp"
#include "output/console.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace {

namespace fs = std::filesystem;

// The sizes that kernels of 1, 2 and 3 dimensions start from.
struct Extent {
  std::vector<std::string> sides;
  std::size_t side = 0;
  std::size_t checked_side = 0;
  std::vector<std::size_t> group;
};

Extent extent_of(const Signature& signature) {
  std::size_t dimensions = signature.dimensions;
  for (const Inspected& parameter : signature.parameters) {
    if (parameter.declared.is_write_only)
      dimensions = std::max(dimensions, parameter.declared.image_dimensions());
  }
  const std::vector<std::size_t>& required = signature.required_group;
  for (std::size_t side = 0; side < required.size(); ++side)
    dimensions = std::max(dimensions, required[side] > 1 ? side + 1 : 1);
  Extent extent = std::vector<Extent>{{{"N"}, 1 << 20, 1024, {256}},
                                      {{"W", "H"}, 1024, 32, {16, 16}},
                                      {{"NX", "NY", "NZ"}, 128, 16, {8, 8, 4}}}
                      .at(dimensions - 1);
  if (!required.empty()) extent.group.assign(required.begin(), required.begin() + dimensions);
  return extent;
}

// By its name, and else small enough to do no harm as a bound or an index.
std::string integer_guess(const std::string& name, const Extent& extent) {
  const auto is_like = [&](const char* pattern) {
    return std::regex_search(name, std::regex(pattern, std::regex::icase));
  };
  const std::vector<std::string>& sides = extent.sides;
  if (is_like("offset|start|first|^off$")) return "0";
  if (sides.size() > 1 && is_like("^(h|ny|m)$|height|rows")) return string_text(sides[1]);
  if (sides.size() > 2 && is_like("^(d|nz)$|depth")) return string_text(sides[2]);
  if (sides.size() > 1 && is_like("^(w|nx|k|ld.)$|width|cols|columns|pitch|stride"))
    return string_text(sides[0]);
  return is_like("^(n|count|size|len|length|total|num|nx)$|num_?(el|it)|elements") ? string_text(sides[0])
                                                                                   : "1";
}

// Values have both signs wherever the kernel can take them.
std::string fill_for(const Inspected& parameter, const Element& element) {
  // An output starts from zeros, since it may be added to, or written only in part.
  if (parameter.stores && !parameter.loads) return "0  # take this out if the kernel writes every element";
  if (parameter.declared.is_pointer() && !parameter.lanes) return "0";
  if (!is_integer(element)) {
    if (parameter.needs_positive) return "{ random = [0, 1] }  # negative values give NaNs";
    return parameter.steers ? "{ random = [0, 1] }  # they may become indices" : "{ random = [-1, 1] }";
  }
  const bool is_signed = converted(-1, element).has_value();
  const bool is_byte = size_of(element) == 1;
  if (parameter.steers && (is_signed || !is_byte))
    return "{ random = [0, 15] }  # they may be indices or counts";
  if (parameter.declared.is_image() || is_byte) return "\"random\"";
  return is_signed ? "{ random = [-15, 15] }" : "{ random = [0, 15] }";
}

class Drafter {
 public:
  Drafter(const Signature& signature, const std::string& source, Draft& draft)
      : signature_(signature), source_(source), extent_(extent_of(signature)), draft_(draft) {
    for (std::string& side : extent_.sides) {
      if (std::ranges::count(draft.defines, side, &Keys::value_type::first) > 0) continue;
      if (std::ranges::count(draft.params, side, &Keys::value_type::first) > 0) continue;
      side = unused_name(side, draft);
      draft.params.emplace_back(side, fmt::to_string(extent_.side));
      draft.check.emplace_back(side, fmt::to_string(extent_.checked_side));
    }
  }

  DraftVariant variant() {
    DraftVariant made{.kernel = signature_.kernel};
    for (const Inspected& parameter : signature_.parameters)
      made.args.push_back({argument_for(parameter), parameter.declared.text()});
    for (DraftArgument& argument : made.args) {
      if (argument.value == "[0]") argument.comment += ": all zeros. For other values, list every member";
    }
    made.keys = {{"global", sides_text(extent_.sides.size()) + "  # rounded up to whole groups"},
                 {"local", fmt::format("{}", extent_.group)}};
    return made;
  }

 private:
  [[nodiscard]] std::string sides_text(std::size_t dimensions) const {
    std::vector<std::string> sides(dimensions, "64");
    if (extent_.sides.size() > 1 || dimensions == 1)
      std::transform(extent_.sides.begin(),
                     extent_.sides.begin() + std::min(dimensions, extent_.sides.size()), sides.begin(),
                     string_text);
    return list_text(sides);
  }

  std::string argument_for(const Inspected& parameter) {
    const KernelParameter& declared = parameter.declared;
    if (declared.is_sampler()) return R"({ sampler = "nearest", addressing = "clamp_to_edge" })";
    if (declared.is_local)
      return fmt::format("{{ local_bytes = \"{}*{}\" }}", std::max<std::size_t>(parameter.bytes, 1),
                         fmt::join(extent_.group, "*"));
    if (declared.is_pointer() || declared.is_image()) return string_text(add_buffer(parameter));
    if (!parameter.lanes) return "[0]";
    const std::string lane =
        is_integer(parameter.lanes->type)
            ? (size_of(parameter.lanes->type) < 4 ? "1" : integer_guess(declared.name, extent_))
            : "1.0";
    return parameter.lanes->count == 1 ? lane : list_text(std::vector(parameter.lanes->count, lane));
  }

  [[nodiscard]] Element image_element(const KernelParameter& declared) const {
    const std::set<std::string> calls = image_calls(declared.name, source_);
    return *element_named(calls.contains("ui") ? "uchar" : calls.contains("i") ? "int" : "float");
  }

  [[nodiscard]] Keys image_keys(const KernelParameter& declared) const {
    return {{"type", string_text(name_of(image_element(declared)))},
            {"image", extent_.sides.size() == 1 && declared.image_dimensions() <= 1
                          ? "[64]"
                          : sides_text(std::max<std::size_t>(declared.image_dimensions(), 1))},
            {"channels", "\"rgba\""}};
  }

  std::string add_buffer(const Inspected& parameter) {
    const KernelParameter& declared = parameter.declared;
    const Element element = parameter.lanes ? parameter.lanes->type : std::uint8_t{};
    const std::size_t lanes = std::max<std::size_t>(parameter.bytes / size_of(element), 1);
    const std::string count =
        fmt::format("{}{}", fmt::join(extent_.sides, "*"), lanes > 1 ? fmt::format("*{}", lanes) : "");
    DraftBuffer buffer{unused_name(declared.name, draft_),
                       declared.is_image()
                           ? image_keys(declared)
                           : Keys{{"type", string_text(name_of(element))}, {"count", string_text(count)}}};
    const bool is_struct = declared.is_pointer() && !parameter.lanes;
    if (is_struct)
      buffer.comment = fmt::format("Each {} has {} bytes. Give real ones as fill = {{ file = \"...\" }}.",
                                   declared.pointee(), parameter.bytes);
    const Element held = declared.is_image() ? image_element(declared) : element;
    buffer.keys.emplace_back("fill", fill_for(parameter, held));
    if (parameter.stores) buffer.keys.emplace_back("output", "true");
    draft_.buffers.push_back(buffer);
    return buffer.name;
  }

  const Signature& signature_;
  const std::string& source_;
  Extent extent_;
  Draft& draft_;
};

bool takes_the_same(const Signature& one, const Signature& other) {
  const auto is_alike = [](const Inspected& left, const Inspected& right) {
    return left.declared.text() == right.declared.text() && left.stores == right.stores;
  };
  return extent_of(one).sides == extent_of(other).sides &&
         std::ranges::equal(one.parameters, other.parameters, is_alike);
}

// Rivals share their buffers, so what steers one of them must suit it in all.
void share_steering(std::vector<Signature>& signatures) {
  Signature& first = signatures.front();
  for (const Signature& other : signatures) {
    if (!takes_the_same(first, other)) continue;
    for (std::size_t index = 0; index < first.parameters.size(); ++index)
      first.parameters[index].steers |= other.parameters[index].steers;
  }
}

// Kernels that take what the first does are its rivals. The others wait in comments.
std::string experiment_text(Draft draft, const std::vector<Signature>& signatures,
                            const std::string& source) {
  const Signature& first = signatures.front();
  draft.variants.push_back(Drafter(first, source, draft).variant());
  draft.variants.front().comment = "The first variant is the control: the others must give its output.";
  std::string waiting;
  for (const Signature& signature : std::span(signatures).subspan(1)) {
    Draft own{.params = draft.params, .defines = draft.defines, .check = draft.check};
    DraftVariant variant = Drafter(signature, source, own).variant();
    if (takes_the_same(first, signature)) {
      variant.args = draft.variants.front().args;
      variant.comment = "Take this out if it does another job than the control.";
      draft.variants.push_back(variant);
    } else {
      std::tie(draft.params, draft.check) = std::tie(own.params, own.check);
      waiting += fmt::format(
                     "\n# {} takes other arguments. To run it, put these in place of the buffers and "
                     "variants above.",
                     signature.kernel) +
                 commented_out(own.buffers, variant);
    }
  }
  return toml_text(draft) + waiting;
}

// In the file's order, which a driver need not keep.
void sort_by_place(std::vector<Signature>& signatures, const std::string& source) {
  std::map<std::string, std::ptrdiff_t> places;
  for (const Signature& signature : signatures) {
    std::smatch found;
    places[signature.kernel] =
        std::regex_search(source, found, std::regex("\\b" + signature.kernel + R"(\s{0,80}\()"))
            ? found.position()
            : std::ssize(source);
  }
  std::ranges::stable_sort(signatures, {}, [&](const Signature& one) { return places.at(one.kernel); });
}

void write_new(const fs::path& path, const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), "wx");
  if (file == nullptr) throw Refusal(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  std::fclose(file);
  try {
    replace_file(path, text);
  } catch (const Refusal&) {
    fs::remove(path);
    throw;
  }
}

}  // namespace

int write_first_experiment(const InitRequest& request) {
  const fs::path target = fs::path(request.source).replace_extension(".toml");
  if (target == request.source)
    throw Refusal("--init takes the file with the kernels, and writes the .toml beside it");
  read_text(request.source, kLargestSourceKiB);
  if (exists(symlink_status(target)))
    throw Refusal(fmt::format("{} exists, and --init overwrites nothing", target.string()));

  Launch launch{.file = request.source.filename(),
                .user = UserCode{.folder = fs::absolute(request.source).parent_path()}};
  Draft draft{.comment =
                  "Written from the kernels' signatures. Every size, fill and number here is a guess: make "
                  "them those of your program.",
              .name = request.source.stem(),
              .source = launch.file};
  for (const std::string& setting : request.defines) {
    const Variable define = read_setting(setting);
    std::vector<std::string> values;
    for (const Expression& value : define.values) {
      if (!value.plain) value.place.refuse("a define for --init is a number, or a list of them");
      values.push_back(value.text);
    }
    launch.defines.emplace_back(define.name, values.front());
    draft.defines.emplace_back(define.name, define.is_swept ? list_text(values) : values.front());
  }
  std::vector<Signature> signatures;
  try {
    signatures = signatures_in(launch, request.device, request.limits);
  } catch (const Failure& failure) {
    throw Refusal(fmt::format("{}\nIf it needs defines, give each as --set NAME=VALUE", failure.what()));
  }
  if (signatures.empty()) throw Refusal(request.source.string() + " has no kernel");
  const std::string source = KernelFiles({}).with_headers(launch);
  sort_by_place(signatures, source);
  share_steering(signatures);
  const auto draft_of = [&](const Signature& alone) {
    return read_experiment(target, {}, experiment_text(draft, {alone}, source));
  };
  for (Signature& signature : signatures) {
    if (&signature == &signatures.front() || !takes_the_same(signatures.front(), signature))
      find_positive_inputs(signature, draft_of, request.device, request.limits);
  }
  write_new(target, experiment_text(draft, signatures, source));
  say(fmt::format("Wrote {0}. Check its sizes and fills, then run with --experiment={0}\n", target.string()));
  return 0;
}

}  // namespace clwhy
