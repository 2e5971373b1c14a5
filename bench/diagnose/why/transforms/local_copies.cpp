#include "diagnose/why/transforms/local_copies.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

std::size_t copies_along(Dimensions along, const MergedGroups& merged) {
  return (along[0] ? merged.groups.at(0) : 1) * (along[1] ? merged.groups.at(1) : 1);
}

// The host passes the copies in one more argument. Each starts where any vector can.
std::string copies_of_parameter(const Node& parameter, Dimensions along, const MergedGroups& merged,
                                const Workpiece& piece, Draft& draft) {
  const auto position = static_cast<std::size_t>(&parameter - piece.function.children.data());
  if (position >= piece.original.launch().args.size() || parameter.type.form != Type::Form::pointer ||
      parameter.type.target().bytes == 0)
    throw Unsupported("the size of " + parameter.name + " cannot be written as a formula");
  const std::string type = type_text(parameter, draft.editor);
  const std::string all = draft.local_name(parameter.name + "_copies");
  const std::string bytes = draft.local_name(parameter.name + "_bytes");
  const Formula each = fmt::format("ceil({} / 128) * 128", old_side("arg", position));
  draft.relaunch.arguments.push_back({type, all, fmt::format("{} * {}", each, copies_along(along, merged))});
  draft.relaunch.arguments.push_back({"int", bytes, each});
  const std::string index = along[0] && along[1] ? fmt::format("({} * {} + {})", merged.counters[1],
                                                               merged.counts[0], merged.counters[0])
                                                 : merged.counters[along[0] ? 0 : 1];
  return fmt::format("({} + {} * ({} / sizeof(*{})))", all, index, bytes, parameter.name);
}

}  // namespace

LocalCopies local_copies(const MergedGroups& merged, const Layout& layout, const Phases& phases,
                         const Workpiece& piece, Draft& draft) {
  LocalCopies made;
  std::size_t bytes = 0;
  bool may_grow = false;
  for (const Node* declaration : layout.local_declarations()) {
    std::size_t done = declaration->span.begin;
    for (const Node& variable : declaration->children) {
      const Dimensions along = phases.along(variable);
      made.declarations +=
          draft.editor.text_of({done, variable.name_span().end}) + subscripts(along, merged.counts);
      done = variable.name_span().end;
      if (along.any()) made.texts[&variable] = variable.name + subscripts(along, merged.counters);
      bytes += variable.type.bytes * copies_along(along, merged);
      may_grow |= along.any() && has_define(variable, piece.program);
    }
    made.declarations += draft.editor.text_of({done, extent_of(*declaration, piece.program).end}) + "\n";
  }
  const std::size_t known_arguments = draft.relaunch.arguments.size();
  for (const Node* parameter : piece.parameters()) {
    const auto* given =
        std::get_if<LocalBytes>(&piece.launch.args[parameter - piece.function.children.data()]);
    if (given == nullptr) continue;
    const Dimensions along = phases.along_variable(*parameter);
    bytes += given->bytes * (along.any() ? 1 + copies_along(along, merged) : 1);
    may_grow |= along.any();
    if (along.any()) made.texts[parameter] = copies_of_parameter(*parameter, along, merged, piece, draft);
  }
  std::string parameters;
  for (const AddedArgument& added : std::span(draft.relaunch.arguments).subspan(known_arguments))
    parameters += fmt::format(", {} {}", added.type, added.name);
  if (!parameters.empty()) draft.editor.wrap(piece.parameters().back()->span, "", parameters);

  // Tiles grow with their group, so the copies must still fit when that is the largest.
  const std::size_t growth = may_grow ? piece.device().largest_group / product(piece.launch.local) : 1;
  if (!made.texts.empty() && bytes * growth > piece.device().local_bytes)
    throw Unsupported("the copies of its local memory may need more than the device has");
  return made;
}

}  // namespace clwhy::why
