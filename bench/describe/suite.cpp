#include "describe/suite.hpp"

#include <algorithm>
#include <stdexcept>

namespace clwhy {
namespace {

struct Registered {
  void (*describe)(Suite&);
  FixtureInfo info;
};

std::multimap<std::string, Registered>& registry() {
  static std::multimap<std::string, Registered> fixtures;
  return fixtures;
}

}  // namespace

const Name& Entry::name() const {
  return std::visit([](const auto& item) -> const Name& { return item.name; }, what);
}

std::vector<const Case*> Entry::cases() const {
  if (const Comparison* pair = comparison()) return {&pair->control, &pair->treatment};
  return {&std::get<Case>(what)};
}

Suite::Suite(std::string fixture, Setup setup, FixtureInfo info)
    : fixture_(std::move(fixture)), setup_(std::move(setup)), info_(std::move(info)) {}

std::optional<FlagValue> Suite::given(const Flag& flag) const {
  const auto found = setup_.flags.find(flag.name);
  return found == setup_.flags.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Size> Suite::sizes(std::vector<Size> defaults, std::vector<Size> quick) {
  return values(setup_.size, std::move(defaults), std::move(quick));
}

Size Suite::size(Size on_gpu, Size on_cpu, Size quick, std::optional<Load> load) {
  const PerDevice<Size> defaults{
      .gpu = on_gpu, .cpu = on_cpu, .quick = quick, .load = load.value_or(usual_load(on_gpu.count()))};
  return sizes({setup_.pick(defaults)}, {quick}).front();
}

Case Suite::add(Case variant) {
  Case named = variant;
  named.name = variant.name.in(fixture_);
  append(std::move(named));
  return variant;
}

void Suite::compare(Comparison comparison) {
  comparison.name =
      (comparison.name.variant().empty() ? comparison.treatment.name : comparison.name).in(fixture_, true);
  comparison.control.name = comparison.control.name.in(fixture_);
  comparison.treatment.name = comparison.treatment.name.in(fixture_);
  append(std::move(comparison));
}

std::map<std::size_t, Case> Suite::sweep(const Name& stem, const Axis& axis,
                                         const std::function<Case(std::size_t)>& make) {
  std::map<std::size_t, Case> cases;
  for (const std::size_t value : axis.values) {
    Case variant = make(value);
    variant.name = stem.with(axis(value));
    cases[value] = add(std::move(variant));
  }
  return cases;
}

void Suite::append(std::variant<Case, Comparison> what) {
  Entry entry{std::move(what), sized_by_user_, info_.role};
  // Results, verifications and tuning are all kept by name.
  if (std::ranges::any_of(entries_, [&](const Entry& other) { return other.name() == entry.name(); })) {
    throw std::logic_error("two cases are named " + entry.name().text());
  }
  const auto is_baseline = [](const Case* variant) { return variant->is_baseline || variant->peer.start; };
  if (std::ranges::any_of(entry.cases(), is_baseline)) entry.role = CaseRole::baseline;
  const auto described = std::ranges::find(info_.variants, entry.name().variant(), &VariantInfo::name);
  if (described != info_.variants.end() && entry.comparison() == nullptr) entry.variant = *described;
  entries_.push_back(std::move(entry));
}

Fixture::Fixture(const char* name, void (*describe)(Suite&), FixtureInfo info) noexcept {
  registry().emplace(name, Registered{describe, std::move(info)});
}

std::vector<Entry> describe_fixtures(const Setup& setup) {
  std::vector<Entry> entries;
  for (const auto& [name, fixture] : registry()) {
    Suite suite(name, setup, fixture.info);
    fixture.describe(suite);
    entries.insert(entries.end(), suite.entries().begin(), suite.entries().end());
  }
  return entries;
}

std::vector<Flag> fixture_flags() {
  std::vector<Flag> flags;
  for (const auto& named : registry()) {
    for (const Flag& flag : named.second.info.flags) {
      if (std::ranges::count(flags, flag.name, &Flag::name) == 0) flags.push_back(flag);
    }
  }
  return flags;
}

}  // namespace clwhy
