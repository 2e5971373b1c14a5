#include "diagnose/why/transforms/local_copies.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

constexpr std::size_t kRoom = 32768;  // the local memory that OpenCL asks of every device
constexpr std::size_t kAlignment = 128;
constexpr const char* kTooLarge = "the copies of its local memory would be too large";

std::size_t copies_along(Dimensions along, const MergedGroups& merged) {
  return (along[0] ? merged.groups.at(0) : 1) * (along[1] ? merged.groups.at(1) : 1);
}

class LocalCopier {
 public:
  LocalCopier(const MergedGroups& merged, const Phases& phases, const Workpiece& piece, Draft& draft)
      : merged_(merged), phases_(phases), piece_(piece), draft_(draft) {}

  LocalCopies copy(const Nodes& declarations) {
    Nodes parameters = piece_.parameters();
    std::erase_if(parameters, [&](const Node* parameter) { return bytes_given(*parameter) == nullptr; });
    const std::size_t room =
        std::min(kRoom, piece_.device().local_bytes) / (declarations.empty() || parameters.empty() ? 1 : 2);
    copy_variables(declarations, room);
    copy_parameters(parameters, room);
    made_.own = renaming(own_, piece_.program);
    made_.first = renaming(first_, piece_.program);
    return made_;
  }

 private:
  using Names = std::map<const Node*, std::string>;

  [[nodiscard]] const LocalBytes* bytes_given(const Node& parameter) const {
    return std::get_if<LocalBytes>(&piece_.argument_for(parameter));
  }

  // Where other defines would make them too large, each has one copy.
  void copy_variables(const Nodes& declarations, std::size_t room) {
    const Editor& editor = draft_.editor;
    Texts sizes;
    std::size_t bytes = 0;
    bool can_grow = piece_.outline.has_variable_types();
    bool has_copies = false;
    for (const Node* declaration : declarations) {
      for (const Node& variable : declaration->children) {
        const Dimensions along = phases_.along(variable);
        bytes += variable.type.bytes * copies_along(along, merged_);
        can_grow |= !is_alike_in_every_build(variable, piece_) || has_define(variable, piece_.program);
        has_copies |= along.any();
        sizes.push_back(fmt::format("sizeof({}{}{})", element_text(variable, editor),
                                    subscripts(along, merged_.counts), array_sizes(variable, editor)));
      }
    }
    if (has_copies && bytes > room) throw Unsupported(kTooLarge);
    std::array<std::string, 3> counts = merged_.counts;
    if (has_copies && can_grow) {
      const std::string& fits = made_.fit.emplace_back(draft_.global_name("COPIES_FIT"));
      made_.defines = fmt::format("#define {} ({} <= {})\n", fits, fmt::join(sizes, " + "), room);
      for (std::string& count : counts) count = fmt::format("{} ? {} : 1", fits, count);
    }
    for (const Node* declaration : declarations) {
      std::size_t done = declaration->span.begin;
      for (const Node& variable : declaration->children) {
        const Dimensions along = phases_.along(variable);
        made_.declarations += editor.text_of({done, variable.name_span().end}) + subscripts(along, counts);
        done = variable.name_span().end;
        own_[&variable] = variable.name + subscripts(along, merged_.counters);
        first_[&variable] = variable.name + subscripts(along, {"0", "0"});
      }
      made_.declarations += editor.text_of({done, extent_of(*declaration, piece_.program).end}) + "\n";
    }
  }

  // The host passes the copies in one more argument, in which each starts where any vector can.
  void copy_parameters(const Nodes& parameters, std::size_t room) {
    std::string added;
    for (const Node* parameter : parameters) {
      const Dimensions along = phases_.along_variable(*parameter);
      if (along.none()) continue;
      if (piece_.position_of(*parameter) >= piece_.original.launch().args.size() ||
          parameter->type.form != Type::Form::pointer || parameter->type.target().bytes == 0)
        throw Unsupported("the size of " + parameter->name + " cannot be written as a formula");
      const std::size_t copies = copies_along(along, merged_);
      const std::size_t most = room / parameters.size() / (copies + 1) / kAlignment * kAlignment;
      if (bytes_given(*parameter)->bytes > most) throw Unsupported(kTooLarge);
      const std::string type = type_text(*parameter, draft_.editor);
      const std::string all = draft_.local_name(parameter->name + "_copies");
      const std::string bytes = draft_.local_name(parameter->name + "_bytes");
      const Formula given = old_side("arg", piece_.position_of(*parameter));
      draft_.relaunch.arguments.push_back({type, all,
                                           fmt::format("{0} <= {1} ? ceil({0} / {2}) * {3} : {2}", given,
                                                       most, kAlignment, kAlignment * copies)});
      draft_.relaunch.arguments.push_back(
          {"int", bytes, fmt::format("ceil({0} / {1}) * {1}", given, kAlignment)});
      added += fmt::format(", {} {}, int {}", type, all, bytes);
      made_.fit.push_back(fmt::format("{} <= {}", bytes, most));
      const std::string index = along[0] && along[1] ? fmt::format("({} * {} + {})", merged_.counters[1],
                                                                   merged_.counts[0], merged_.counters[0])
                                                     : merged_.counters[along[0] ? 0 : 1];
      own_[parameter] = fmt::format("({} + {} * ({} / sizeof(*{})))", all, index, bytes, parameter->name);
    }
    if (!added.empty()) draft_.editor.wrap(piece_.parameters().back()->span, "", added);
  }

  const MergedGroups& merged_;
  const Phases& phases_;
  const Workpiece& piece_;
  Draft& draft_;
  LocalCopies made_;
  Names own_;
  Names first_;
};

}  // namespace

LocalCopies local_copies(const MergedGroups& merged, const Layout& layout, const Phases& phases,
                         const Workpiece& piece, Draft& draft) {
  return LocalCopier(merged, phases, piece, draft).copy(layout.local_declarations());
}

}  // namespace clwhy::why
