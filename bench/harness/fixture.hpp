// The only harness header that a fixture needs.
#pragma once

#include "harness/case.hpp"
#include "harness/settings.hpp"

namespace clwhy {

// One row of the results: a case, or a comparison of two.
struct Entry {
  std::variant<Case, Comparison> what;
  bool sized_by_user = false;  // too large is then a refusal, not a skip

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] std::vector<const Case*> cases() const;  // the control first
};

// Collects one fixture's entries. They run in the order added, so keep those of one problem together.
class Suite {
 public:
  Suite(std::string fixture, Settings settings);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const DeviceInfo& device() const { return settings_.device; }

  // The flag's value if it was given, else the defaults, or under --quick the small ones.
  template <class T>
  std::vector<T> values(const std::optional<T>& flag, std::vector<T> defaults, std::vector<T> quick) {
    if (!flag) return settings_.quick ? quick : defaults;
    sized_by_user_ = true;
    return {*flag};
  }

  // The same for --size.
  std::vector<Size> sizes(std::vector<Size> defaults, std::vector<Size> quick);
  Size size(Size on_gpu, Size on_cpu, Size quick);

  // --group if given, else the default.
  [[nodiscard]] Size group(Size fallback) const { return settings_.group.value_or(fallback); }

  // Returns the case, for use in comparisons. A comparison may also use cases that were never added.
  Case add(Case variant);
  void compare(Comparison comparison);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  void append(std::variant<Case, Comparison> what);

  std::string fixture_;
  Settings settings_;
  bool sized_by_user_ = false;
  std::vector<Entry> entries_;
};

// Define one at namespace scope to register a fixture.
struct Fixture {
  Fixture(const char* name, void (*describe)(Suite&)) noexcept;
};

// Every fixture's entries, in the order of the fixtures' names.
std::vector<Entry> describe_fixtures(const Settings& settings);

}  // namespace clwhy
