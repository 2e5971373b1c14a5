// Compiles the kernel's body once more, for the values that its integer arguments have here. A test chooses
// that copy, so other values still work.
#include <algorithm>

#include "diagnose/why/transforms/body_function.hpp"
#include "diagnose/why/transforms/unroll.hpp"

namespace clwhy::why {
namespace {

using Purpose = fact::RunTimeArgument::Purpose;

std::vector<Offer> offer_to_specialise(const Workpiece& piece) {
  const Focus& original = piece.original;
  const Kernel& kernel = original.kernel();
  Offer offer{.add_up = true};
  for (std::size_t index = 0; index < kernel.parameter_count() && !piece.has_taken(kSpecialise); ++index) {
    const Node& parameter = kernel.function()[index];
    const auto is_use = [&](const Node& node) {
      return node.kind == Kind::reference && node.declaration == parameter.name_at;
    };
    if (parameter.type.form != Type::Form::integer || parameter.type.is_vector() ||
        !number_in(original.launch().args[index]) || kernel.find(is_use).empty())
      continue;
    const Nodes divisions = kernel.find([&](const Node& node) {
      const bool divides = (node.kind == Kind::binary || node.kind == Kind::assignment) &&
                           (node.name.starts_with('/') || node.name.starts_with('%'));
      return divides && node.type.form == Type::Form::integer && kernel.depends_on(node[1], is_use);
    });
    const Nodes loops = kernel.find(
        [&](const Node& node) { return is_loop(node) && kernel.depends_on(node[kLoopCondition], is_use); });
    const Purpose purpose = !divisions.empty() ? Purpose::divisor
                            : !loops.empty()   ? Purpose::loop_bound
                                               : Purpose::other;
    const Nodes users = purpose == Purpose::divisor      ? divisions
                        : purpose == Purpose::loop_bound ? loops
                                                         : kernel.find(is_use);
    offer.steps.push_back({Cause::run_time_arguments,
                           fact::RunTimeArguments{{{parameter.name, purpose}}},
                           original.places_of(users),
                           {std::to_string(index)}});
  }
  return {offer};
}

void specialise(const Step& step, const Workpiece& piece, Draft& draft) {
  need_short_loops_unrolled(piece);
  BodyFunction body(piece, draft);
  std::map<std::string, std::string> usual;
  std::string defines;
  Texts tests;
  for (const std::string& target : step.targets) {
    const std::size_t index = std::stoul(target);
    const std::string& name = piece.function[index].name;
    usual[name] = draft.global_name("USUAL_" + upper_case(name));
    defines += fmt::format("#define {} {:.0f}\n", usual[name], *number_in(piece.launch.args[index]));
    tests.push_back(name + " == " + usual[name]);
  }
  body.write(defines, comment("The first call is compiled with the usual values as constants.") +
                          if_else(tests, body.call(body.name(), usual), body.call(body.name())));
}

}  // namespace

const Transform kSpecialise{"specialise", offer_to_specialise, specialise};

}  // namespace clwhy::why
