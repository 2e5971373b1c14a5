// The only header that a fixture needs.
#pragma once

#include "describe/case.hpp"
#include "describe/flag.hpp"

namespace clwhy {

enum class CaseRole { effect, workload, baseline, user };

// Marks the ends of a workload's steps: its naive and its tuned kernel.
enum class Step { other, first, last };

// What plots and reports say of a variant.
struct VariantInfo {
  std::string name;
  std::string description;
  Step step = Step::other;
};

struct FixtureInfo {
  CaseRole role = CaseRole::effect;
  std::vector<Flag> flags;
  std::vector<VariantInfo> variants;
};

// One row of the results: a case, or a comparison of two.
struct Entry {
  std::variant<Case, Comparison> what;
  bool sized_by_user = false;  // too large is then a refusal, not a skip
  CaseRole role = CaseRole::effect;
  VariantInfo variant;  // of a plain case

  [[nodiscard]] const Name& name() const;
  [[nodiscard]] std::vector<const Case*> cases() const;  // the control first
  [[nodiscard]] const Case& subject() const { return *cases().back(); }
  [[nodiscard]] const Comparison* comparison() const { return std::get_if<Comparison>(&what); }
};

// Collects one fixture's entries. They run in the order added, so keep those of one problem together.
class Suite {
 public:
  Suite(std::string fixture, Setup setup, FixtureInfo info = {});

  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] const DeviceInfo& device() const { return setup_.device; }

  [[nodiscard]] std::optional<FlagValue> given(const Flag& flag) const;

  // The flag's value if it was given, else the defaults, or under --quick the small ones.
  template <class T>  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  std::vector<T> values(const std::optional<T>& flag, std::vector<T> defaults, std::vector<T> quick) {
    if (!flag) return setup_.quick ? quick : defaults;
    sized_by_user_ = true;
    return {*flag};
  }

  // The same for --size.
  std::vector<Size> sizes(std::vector<Size> defaults, std::vector<Size> quick);
  Size size(Size on_gpu, Size on_cpu, Size quick, std::optional<Load> load = {});

  // --group if given, else the default, as far as the device allows it.
  [[nodiscard]] Size group(Size fallback) const { return setup_.group.value_or(setup_.fit(fallback)); }

  // Returns the case, for use in comparisons. A comparison may also use cases that were never added.
  Case add(Case variant);
  void compare(Comparison comparison);

  // Adds make(value), named stem/axis:value, for each of the axis's values. Returns the cases by value.
  std::map<std::size_t, Case> sweep(const Name& stem, const Axis& axis,
                                    const std::function<Case(std::size_t)>& make);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  void append(std::variant<Case, Comparison> what);

  std::string fixture_;
  Setup setup_;
  FixtureInfo info_;
  bool sized_by_user_ = false;
  std::vector<Entry> entries_;
};

// Define one at namespace scope to register a fixture.
struct Fixture {
  Fixture(const char* name, void (*describe)(Suite&), FixtureInfo info = {}) noexcept;
};

// Every fixture's entries, in the order of the fixtures' names.
std::vector<Entry> describe_fixtures(const Setup& setup);

// Every flag that a fixture declares, once.
std::vector<Flag> fixture_flags();

}  // namespace clwhy
