// What does it cost when too few work-items are resident to hide the latency of memory?
#include "common/effect.hpp"

namespace clwhy {
namespace {

constexpr const char* kFile = "effects/occupancy.cl";
constexpr std::size_t kMostLoads = 32;

struct Copies {
  std::size_t count;
  ProblemPtr problem = share(copy_problem<float>(count));

  [[nodiscard]] Case plain(std::string name, std::size_t group, std::size_t reserved) const {
    const LocalBytes bytes{std::max(reserved, sizeof(float))};  // OpenCL refuses none at all
    return noted(
        {std::move(name), problem, {{kFile, "copy", {}, {"in", "out", count, bytes}, {count}, {group}}}});
  }
  [[nodiscard]] Case in_turns(std::string name, std::size_t items, std::size_t group,
                              std::size_t loads) const {
    return noted({std::move(name),
                  problem,
                  {{kFile, "copy_in_turns", {{"LOADS", loads}}, {"in", "out", count}, {items}, {group}}}});
  }
  [[nodiscard]] Case noted(Case variant) const {
    variant.note = fmt::format("{} floats", count);
    return variant;
  }
};

void add_group_sizes(Suite& suite, const Copies& copies) {
  const auto with = [&](std::size_t group) {
    return copies.plain(fmt::format("group/items:{}", group), group, 0);
  };
  const std::vector<std::size_t> all{1,   2,   4,   8,   16,  24,  32,   33,   48,   64,  96,
                                     100, 128, 192, 256, 384, 512, 1000, 1024, 2048, 4096};
  for (const std::size_t group : suite.settings().quick ? std::vector<std::size_t>{1, 32, 100, 256} : all) {
    if (group <= suite.device().largest_group) suite.add(with(group));
  }
  for (const std::size_t group : {1, 32}) {
    suite.compare(
        {with(group).name,
         with(256),
         with(group),
         fmt::format("Groups of {}, against 256", group),
         {Verdict::slower,
          "the device starts groups at a limited rate, which small ones reach long before they fill it",
          "each group costs a call, and a small one gives the runtime little to vectorise"}});
  }
}

void add_reservations(Suite& suite, const Copies& copies, std::size_t group) {
  const auto with = [&](std::size_t kib) {
    return copies.plain(fmt::format("reserved/kib:{}", kib), group, kib * kKiB);
  };
  for (const std::size_t kib : {0, 8, 16, 24, 31, 40, 47}) suite.add(with(kib));
  const std::size_t most = suite.device().local_bytes >= 48 * kKiB ? 47 : 31;
  suite.compare({"reserved",
                 with(0),
                 with(most),
                 fmt::format("Groups of {} that reserve {} KiB of local memory, against none", group, most),
                 {Verdict::slower, "fewer groups fit on a unit, so fewer loads are on their way"}});
}

void add_item_counts(Suite& suite, const Copies& copies, std::size_t group) {
  const auto with = [&](std::size_t items) {
    return copies.in_turns(fmt::format("total/items:{}", items), items, group, 1);
  };
  const std::size_t full = suite.device().is_simulator ? 1024 : 1U << 20U;
  for (std::size_t items = 256; items <= full; items *= 4) suite.add(with(items));
  suite.compare(
      {"few_items",
       with(full),
       with(256),
       fmt::format("256 work-items in all, against {}", full),
       {Verdict::slower, "one or two groups leave all other units idle, and cannot hide a load's latency"}});
}

void add_independent_loads(Suite& suite, const Copies& copies, std::size_t group) {
  const auto with = [&](std::size_t loads) {
    return copies.in_turns(fmt::format("starved/loads:{}", loads), group * suite.device().compute_units,
                           group, loads);
  };
  for (std::size_t loads = 1; loads <= kMostLoads; loads *= 2) suite.add(with(loads));
  suite.compare({"independent_loads",
                 with(1),
                 with(16),
                 "16 independent loads a work-item, against one, with a single group on each unit",
                 {Verdict::faster,
                  "loads on their way hide latency, whether they come from many work-items or from one"}});
}

void describe(Suite& suite) {
  const std::size_t group = group_size(suite, 128);
  const Copies copies{round_up(element_count(suite, 25, 23), group * kMostLoads)};
  add_group_sizes(suite, copies);
  add_reservations(suite, copies, group);
  add_item_counts(suite, copies, group);
  add_independent_loads(suite, copies, group);
}

const Fixture fixture("Occupancy", describe);

}  // namespace
}  // namespace clwhy
