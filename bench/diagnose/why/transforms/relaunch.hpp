// A new launch as formulas of the old one, so that it holds for every size.
#pragma once

#include "diagnose/findings/restructuring_facts.hpp"
#include "diagnose/why/subject.hpp"

namespace clwhy::why {

// An expression as experiment files write them. {global0} and {local0} are the old launch's sides, {size0} is
// {global0} rounded up to whole groups, and {arg0} its first argument.
using Formula = std::string;

Formula old_side(const char* name, std::size_t dimension);

struct AddedArgument {
  std::string type;
  std::string name;
  Formula value;  // of local memory, its bytes

  [[nodiscard]] bool is_local() const { return type.ends_with('*'); }
  bool operator==(const AddedArgument&) const = default;
};

// The old work-items from `first` to `end`, for which the new launch has no place. They are arguments.
struct Remainder {
  std::string function;  // that takes the old arguments and an id
  std::string end;
  std::string first;

  bool operator==(const Remainder&) const = default;
};

struct Relaunch {
  std::string kernel;  // the new one that stands beside the original, if there is one
  std::vector<Formula> global;
  std::vector<Formula> local;
  std::vector<AddedArgument> arguments;

  // Sides of the old group, and the constants that the kernel has for them.
  std::map<Formula, std::string> assumptions;

  // In place of `local`. Unless the launch is open, only where it divides `global`.
  Sides group;

  // The kernel ignores work-items past the old launch's, so `global` can be rounded up.
  bool is_open = false;
  bool has_open_groups = false;  // the same for whole groups

  // Its loop is written after the last step, which would otherwise have to restructure it too.
  std::optional<Remainder> remainder;

  bool operator==(const Relaunch&) const = default;
};

Relaunch unchanged_launch(std::size_t dimensions);

// The old launch, or the new one, as expressions. `local` is empty where the driver chooses.
struct LaunchTerms {
  std::vector<std::string> global;
  std::vector<std::string> local;
  std::vector<std::string> args;  // of the new one, those that it adds
};

// What has no name in it becomes a number. A side of `local` can be `auto`.
LaunchTerms spelled(const Relaunch& relaunch, const LaunchTerms& old);

Launch relaunched(Launch launch, const Relaunch& relaunch);

// `parameters` are the names of the old kernel's.
fact::HostChange host_change(const Relaunch& relaunch, const Launch& old,
                             const std::vector<std::string>& parameters);

// The value of a whole number or of a user's scalar, or the bytes of local memory.
std::optional<double> number_in(const Argument& argument);

}  // namespace clwhy::why
