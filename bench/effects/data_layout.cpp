// What does an array of structs cost, when a kernel uses only some of the fields?
#include "parts/effect.hpp"

namespace clwhy {
namespace {

using Word = std::uint32_t;
constexpr std::size_t kFields = 8;
constexpr std::size_t kLanes = 4;

struct RecordLayout {
  const char* name;
  std::size_t record_step;
  std::size_t field_step;
};

struct Records {
  std::size_t count;
  std::size_t group;

  [[nodiscard]] Launch launch(const std::string& name, std::size_t used) const {
    return kernel("effects/data_layout.cl", name)
        .with_defines({{"FIELDS", kFields}, {"USED", used}})
        .with_args("in", "out")
        .over(count)
        .in_groups_of(group);
  }

  // Reading adds the used fields up, and writing sets them.
  [[nodiscard]] Case accessed(const RecordLayout& layout, const std::string& side, std::size_t used) const {
    const bool reads = side == "read";
    const std::size_t words = count * (layout.record_step > 1 ? layout.record_step : used);
    const auto rule = [=, records = count](std::span<Word> in, std::span<Word> out) {
      std::ranges::fill(out, 0);
      for (std::size_t i = 0; i < records; ++i) {
        for (std::size_t field = 0; field < used; ++field) {
          const std::size_t at = i * layout.record_step + field * layout.field_step;
          out[reads ? i : at] += reads ? in[at] : in[i] + field;
        }
      }
    };
    Problem problem = in_to_out<Word>(input<Word>("in", reads ? words : count), reads ? count : words, rule);
    if (!reads && words > count * used) problem.buffers.back() = zeroed_output<Word>("out", words);
    problem.useful_bytes = count * (used + 1) * sizeof(Word);
    problem.note = fmt::format("{} records, groups of {}", count, group);
    problem.params = {kSizeAxis(count), kGroupAxis(group)};
    return {.problem = share(problem), .launches = {launch(layout.name + ("_" + side), used)}};
  }
};

Reason why_slower(const std::string& side, bool uses_all) {
  if (uses_all)
    return {.on_gpu = "each request touches a part of many sectors, though all of them are used in the end"};
  if (side == "write")
    return {.on_gpu = "a sector that is written in part has to be read first, and is moved whole",
            .on_cpu = "the unused fields share cache lines with the used ones, and are moved with them"};
  return {.on_gpu = "the unused fields share sectors with the used ones, and are moved with them",
          .on_cpu = "the unused fields share cache lines with the used ones, and are moved with them"};
}

void add_side(Suite& suite, const Records& records, const std::string& side) {
  const Axis used_axis{.name = "fields", .unit = "used, of 8", .values = {1, 2, 4, kFields}};
  const auto add = [&](const RecordLayout& layout, std::size_t used, std::vector<Param> params) {
    Case variant = records.accessed(layout, side, used);
    variant.name = {layout.name + ("_" + side), std::move(params)};
    return suite.add(variant);
  };
  for (const std::size_t used : used_axis.values) {
    const bool is_end = used == 1 || used == kFields;
    if (suite.setup().quick && !is_end) continue;
    const Case arrays =
        add({.name = "arrays", .record_step = 1, .field_step = records.count}, used, {used_axis(used)});
    const Case structs =
        add({.name = "structs", .record_step = kFields, .field_step = 1}, used, {used_axis(used)});
    if (!is_end) continue;
    suite.compare(
        {.control = arrays,
         .treatment = structs,
         .change = fmt::format("Array of structs vs structure of arrays, {} of {} fields {}", used, kFields,
                               side == "read" ? "read" : "written"),
         .if_slower = why_slower(side, used == kFields),
         .if_same = used == kFields
                        ? on_either("the cache serves a record's other fields, so the same bytes move")
                        : Reason{}});
    if (used != 1) continue;
    suite.compare({.control = arrays,
                   .treatment = add({.name = "lane", .record_step = kLanes, .field_step = 1}, 1, {}),
                   .change = fmt::format("One lane of a 4-vector vs an array of scalars, {}",
                                         side == "read" ? "read" : "written"),
                   .if_slower = why_slower(side, false)});
  }
}

void add_triples(Suite& suite, const Records& records) {
  const ProblemPtr problem = sized(copy_problem<Word>(3 * records.count), records.group);
  const auto add = [&](const char* name) {
    return suite.add({.name = name, .problem = problem, .launches = {records.launch(name, 1)}});
  };
  suite.compare(
      {.control = add("triples_planar"),
       .treatment = add("triples_packed"),
       .change = "Copy of packed triples vs three arrays",
       .if_slower =
           {.on_gpu =
                "vload3 and vstore3 promise only a scalar's alignment, so each is three strided accesses"},
       .if_same = on_either("every byte is used, and the cache joins the parts")});
}

void describe(Suite& suite) {
  const std::size_t group = group_size(suite);
  const Records records{
      .count = round_up(
          element_count(
              suite, {.gpu = 16 * kMebi, .cpu = 4 * kMebi, .load = Load{.memory_ms = 2, .buffer_mib = 512}}),
          group),
      .group = group};
  for (const char* side : {"read", "write"}) add_side(suite, records, side);
  add_triples(suite, records);
}

const Fixture fixture(
    "DataLayout", describe,
    {.variants = {{.name = "arrays_read", .description = "reads fields that each have an array"},
                  {.name = "structs_read", .description = "reads fields of 32-byte structs"},
                  {.name = "arrays_write", .description = "writes fields that each have an array"},
                  {.name = "structs_write", .description = "writes fields of 32-byte structs"},
                  {.name = "lane_read", .description = "reads in[i].x of 4-vectors"},
                  {.name = "lane_write", .description = "writes out[i].x of 4-vectors"},
                  {.name = "triples_planar", .description = "copies x, y and z, each in an array of its own"},
                  {.name = "triples_packed",
                   .description = "copies x, y and z side by side, with vload3 and vstore3"}}});

}  // namespace
}  // namespace clwhy
