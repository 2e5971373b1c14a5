// What does it cost when atomics meet at one address, and what avoids it?
#include <numeric>

#include "parts/effect.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kItems = kMebi / 4;  // about as many as a large GPU holds at once
constexpr Load kOneAddress{.memory_ms = 13, .buffer_mib = 128};

Launch atomics_kernel(const std::string& name, std::size_t items, std::size_t group) {
  return kernel("effects/atomics.cl", name).with_defines({{"GROUP", group}}).over(items).in_groups_of(group);
}

struct Adders {
  std::size_t items;
  std::size_t group;
  std::size_t rounds;

  template <class T>
  [[nodiscard]] Case on(const std::string& name, std::size_t wanted) const {
    const std::size_t addresses = wanted == kItems ? items : std::min(wanted, items);
    const auto reference = [adders = *this](const Arrays& arrays) {
      const auto counters = arrays.get<T>("counters");
      for (std::size_t i = 0; i < counters.size(); ++i)
        counters[i] = static_cast<T>(adders.rounds * ceil_div(adders.items - i, counters.size()));
    };
    return {.problem = share({.buffers = {zeroed_output<T>("counters", addresses)},
                              .reference = reference,
                              .useful_bytes = static_cast<double>(items * rounds * sizeof(T)),
                              .traffic = Traffic::none,
                              .note = fmt::format("{} work-items add {} times each", items, rounds),
                              .params = {kSizeAxis(items), kGroupAxis(group)}}),
            .launches = {
                atomics_kernel(name, items, group).with_args("counters", as_int(addresses), as_int(rounds))}};
  }
};

void add_contention(Suite& suite) {
  const std::size_t group = group_size(suite);
  const Adders adders{
      .items = round_up(suite.setup().pick({.gpu = kItems, .cpu = kItems, .simulator = 64}), group),
      .group = group,
      .rounds = suite.setup().pick({.gpu = 64, .cpu = 2, .quick = 2, .load = kOneAddress})};
  Axis addresses{.name = "addresses", .unit = "addresses", .values = {1, 8, 64, 512, 4096, 32768, kItems}};
  const auto integers = suite.sweep("integer_add", addresses, [&](std::size_t count) {
    return adders.on<std::uint32_t>("integer_add", count);
  });
  suite.compare({.name = "contention",
                 .control = integers.at(kItems),
                 .treatment = integers.at(1),
                 .change = "Atomics on one address vs one for each work-item",
                 .if_slower = {.on_gpu = "atomics on one address are carried out one after another",
                               .on_cpu = "the cores pass one cache line back and forth"},
                 .is_avoidable = false});

  addresses.values = {4096, 32768, kItems};  // retries grow with the square of the work-items on an address
  const auto floats = suite.sweep("float_add", addresses,
                                  [&](std::size_t count) { return adders.on<float>("float_add", count); });
  for (const std::size_t count : {addresses.values.front(), kItems}) {
    suite.compare(
        {.control = integers.at(count),
         .treatment = floats.at(count),
         .change = "Float add by compare-exchange vs integer atomic add",
         .if_slower = {
             .on_gpu = count == kItems
                           ? "it waits for each answer, which a plain atomic add need not"
                           : "it waits for each answer, and repeats whenever another work-item came first",
             .on_cpu = count == kItems ? "" : "a wrong guess of the old value costs a second atomic"}});
  }
}

void add_sums(Suite& suite) {
  const std::size_t group = group_size(suite);
  const std::size_t count =
      round_up(element_count(suite, {.gpu = 32 * kMebi, .cpu = kMebi, .load = kOneAddress}), group);
  const auto reference = [](const Arrays& arrays) {
    const auto in = arrays.get<std::uint32_t>("in");
    arrays.get<std::uint32_t>("total")[0] = std::reduce(in.begin(), in.end());
  };
  const ProblemPtr problem =
      share({.buffers = {input<std::uint32_t>("in", count), zeroed_output<std::uint32_t>("total", 1)},
             .reference = reference,
             .traffic = Traffic::read,
             .note = fmt::format("{} inputs, groups of {}", count, group),
             .params = {kSizeAxis(count), kGroupAxis(group)}});
  const auto add = [&](const char* name) {
    return suite.add({.name = name,
                      .problem = problem,
                      .launches = {atomics_kernel(name, count, group).with_args("in", "total")}});
  };
  const Case global = add("sum_global");
  const Reason fewer = on_either("only one atomic for each group reaches the shared total");
  suite.compare({.control = global,
                 .treatment = add("sum_local"),
                 .change = "Sum by local vs global atomics",
                 .if_faster = fewer});
  suite.compare({.control = global,
                 .treatment = add("sum_tree"),
                 .change = "Sum by a tree in local memory vs global atomics",
                 .if_faster = fewer});
}

void describe(Suite& suite) {
  add_contention(suite);
  add_sums(suite);
}

const Fixture fixture(
    "Atomics", describe,
    {.variants = {
         {.name = "integer_add", .description = "atomic_add on this many counters"},
         {.name = "float_add", .description = "a float addition by a compare-exchange loop"},
         {.name = "sum_global", .description = "a sum with a global atomic for each element"},
         {.name = "sum_local",
          .description = "a local atomic for each element, then a global one for the group"},
         {.name = "sum_tree", .description = "a tree in local memory, then a global atomic for the group"}}});

}  // namespace
}  // namespace clwhy
