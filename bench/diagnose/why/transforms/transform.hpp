// A transform is a real fix: it turns the user's own text and launch into others that give the same results
// for every call, or it says why it cannot. Each has a file of its name.
#pragma once

#include <span>

#include "diagnose/why/analysis/values.hpp"
#include "diagnose/why/transforms/candidate.hpp"
#include "diagnose/why/transforms/editor.hpp"

namespace clwhy::why {

// One kernel of a candidate, parsed as it is now.
struct Workpiece {
  Workpiece(const Focus& original_unit, const Candidate& so_far, Launch present_launch,
            Relaunch present_relaunch, std::shared_ptr<const Kernel> parsed);

  Focus original;  // as the user gave it, with its trace
  const Candidate& candidate;
  Launch launch;
  Relaunch relaunch;
  std::shared_ptr<const Kernel> owner;
  const Kernel& kernel;
  const Program& program;
  const Node& function;
  Values values;
  Outline outline;

  [[nodiscard]] const DeviceInfo& device() const { return original.subject.device; }
  [[nodiscard]] Sides sides() const { return launch.launched_global(); }
  [[nodiscard]] Nodes parameters() const;
  [[nodiscard]] std::size_t position_of(const Node& parameter) const {
    return &parameter - function.children.data();
  }
  [[nodiscard]] const Argument& argument_for(const Node& parameter) const {
    return launch.args.at(position_of(parameter));
  }

  // An earlier step may have renamed the parameter.
  [[nodiscard]] const std::string& own_name_of(const Node& parameter) const {
    return original.kernel().function()[position_of(parameter)].name;
  }

  [[nodiscard]] bool has_taken(const Transform& transform) const;

  // Whether it is a loop whose iterations used to be work-items.
  [[nodiscard]] bool counts_outputs(const Node& loop) const;

  // The lines of the user's own files that these came from.
  [[nodiscard]] Places places_of(const Nodes& nodes) const;

  // In terms of the old launch's arguments, if it depends on nothing else.
  [[nodiscard]] std::optional<Formula> formula_of(const Polynomial& value) const;

  // In the order in which they run, those of its helpers included, and each line of source once.
  [[nodiscard]] Nodes loops() const;
};

// What a step makes of it.
struct Draft {
  explicit Draft(const Workpiece& piece)
      : editor(piece.program, piece.outline),
        relaunch(piece.relaunch),
        options(piece.candidate.options),
        parallel_counters(piece.candidate.parallel_counters),
        piece_(piece) {}

  // The wanted name, or one like it that nothing has: in the kernel, or in all of the files.
  std::string local_name(const std::string& wanted);
  std::string global_name(const std::string& wanted);

  // The same local name each time that this one is wanted.
  std::string shared_name(const std::string& wanted);

  Editor editor;
  Relaunch relaunch;
  std::set<std::string> options;
  std::set<std::string> parallel_counters;
  bool rounds = false;
  bool reorders_sums = false;

 private:
  const Workpiece& piece_;
  std::set<std::string> names_;
  std::map<std::string, std::string> shared_names_;
};

// A step throws this to have the text brought into a form that it can work on, and is then tried again.
struct Preparation {
  std::function<void(const Workpiece&, Draft&)> run;
};

// The ways to fix one cause.
struct Offer {
  std::vector<Step> steps;
  bool add_up = false;  // or else they are alternatives
};

struct Transform {
  const char* name;
  std::vector<Offer> (*offers)(const Workpiece&);
  void (*apply)(const Step&, const Workpiece&, Draft&);  // throws Unsupported, with the reason
  bool is_inexact = false;                               // it changes range or special values
  bool opens_the_way = false;  // for later steps, even where it gains nothing itself
  bool restructures = false;   // it is routine for it not to apply
  bool reads_indices = false;  // its offers are made for plain loops
  bool tunes_launch = false;   // it costs no build, and so is tried on every candidate
  bool is_groundwork = false;  // later steps do at least as well with it, unless it is a loss itself
};

// In the order in which a patch takes them.
std::span<const Transform* const> all_transforms();

extern const Transform kFloatLiterals, kCheaperBuiltIns, kFloatVariables, kNativeBuiltIns, kMathOptions,
    kGlobalTable, kAccumulate, kCarry, kPadRows, kShrinkArray, kTreeSum, kShareLoop, kMoreGroups, kPrivatise,
    kSpread, kUnflatten, kSwapDimensions, kSplit, kCoarsen, kMergeGroups, kInterchange, kStage, kLoadAhead,
    kRegroup, kRoundUp, kUnroll, kSpecialise, kRestrictPointers;

// Sums in double precision, to tell which of two orders is the more accurate. It is no fix.
extern const Transform kWidenSums;

}  // namespace clwhy::why
