#include "harness/fixture.hpp"

#include <algorithm>
#include <stdexcept>

namespace clwhy {
namespace {

std::multimap<std::string, void (*)(Suite&)>& registry() {
  static std::multimap<std::string, void (*)(Suite&)> fixtures;
  return fixtures;
}

}  // namespace

const std::string& Entry::name() const {
  return std::visit([](const auto& item) -> const std::string& { return item.name; }, what);
}

std::vector<const Case*> Entry::cases() const {
  if (const auto* pair = std::get_if<Comparison>(&what)) return {&pair->control, &pair->treatment};
  return {&std::get<Case>(what)};
}

Suite::Suite(std::string fixture, Settings settings)
    : fixture_(std::move(fixture)), settings_(std::move(settings)) {}

std::vector<Size> Suite::sizes(std::vector<Size> defaults, std::vector<Size> quick) {
  return values(settings_.size, std::move(defaults), std::move(quick));
}

Size Suite::size(Size on_gpu, Size on_cpu, Size quick) {
  return sizes({device().is_gpu ? on_gpu : on_cpu}, {quick}).front();
}

Case Suite::add(Case variant) {
  Case named = variant;
  named.name = fixture_ + "/" + variant.name;
  append(std::move(named));
  return variant;
}

void Suite::compare(Comparison comparison) {
  comparison.name = fixture_ + "/compare/" + comparison.name;
  comparison.control.name = fixture_ + "/" + comparison.control.name;
  comparison.treatment.name = fixture_ + "/" + comparison.treatment.name;
  append(std::move(comparison));
}

void Suite::append(std::variant<Case, Comparison> what) {
  Entry entry{std::move(what), sized_by_user_};
  // Results, verifications and tuning are all kept by name.
  if (std::ranges::any_of(entries_, [&](const Entry& other) { return other.name() == entry.name(); })) {
    throw std::logic_error("two cases are named " + entry.name());
  }
  entries_.push_back(std::move(entry));
}

Fixture::Fixture(const char* name, void (*describe)(Suite&)) noexcept { registry().emplace(name, describe); }

std::vector<Entry> describe_fixtures(const Settings& settings) {
  std::vector<Entry> entries;
  for (const auto& [name, describe] : registry()) {
    Suite suite(name, settings);
    describe(suite);
    entries.insert(entries.end(), suite.entries().begin(), suite.entries().end());
  }
  return entries;
}

}  // namespace clwhy
