#include "diagnose/why/transforms/workshop.hpp"

#include <algorithm>
#include <utility>

#include "diagnose/findings/wording.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/grid_stride.hpp"
#include "diagnose/why/transforms/inlining.hpp"
#include "diagnose/why/transforms/plain_loops.hpp"
#include "diagnose/why/transforms/preparations.hpp"

namespace clwhy::why {
namespace {

constexpr int kMostPreparations = 40;
constexpr std::size_t kMostKernelsBuiltTogether = 3;

// A line that a preparation has rewritten cannot be found in the user's file.
std::vector<Offer> placed_in_loops(std::vector<Offer> offers, const Workpiece& piece) {
  Nodes accesses;
  for (const Access& access : piece.kernel.accesses()) {
    if (access.node->enclosing(Kind::loop) != nullptr) accesses.push_back(access.node);
  }
  for (Offer& offer : offers) {
    for (Step& step : offer.steps) {
      if (step.places == piece.places_of({})) step.places = piece.places_of(accesses);
    }
  }
  return offers;
}

void write_remainder(const Workpiece& piece, Draft& draft) {
  const Remainder& remainder = *piece.relaunch.remainder;
  const std::string item = draft.local_name("left_over");
  Texts arguments;
  for (std::size_t index = 0; index < piece.original.launch().args.size(); ++index)
    arguments.push_back(piece.function[index].name);
  arguments.push_back(item);
  draft.editor.start_body(
      piece.function,
      comment("The old work-items past the last whole row.") +
          block("if (get_global_id(1) == 0)",
                block(fmt::format(
                          "for (size_t {0} = {1} + get_global_id(0); {0} < {2}; {0} += get_global_size(0))",
                          item, remainder.first, remainder.end),
                      with_list(remainder.function, arguments) + ";\n")));
  draft.relaunch.remainder.reset();
}

}  // namespace

std::size_t Workshop::first_launch_like(const Launch& launch) const {
  return std::ranges::find_if(subject_.launches,
                              [&](const Launch& other) {
                                return other.file == launch.file && other.kernel == launch.kernel;
                              }) -
         subject_.launches.begin();
}

const Relaunch* Workshop::relaunch_of(const Candidate& candidate, const Launch& launch) const {
  const auto found = candidate.relaunches.find(first_launch_like(launch));
  return found == candidate.relaunches.end() ? nullptr : &found->second;
}

Workpiece Workshop::workpiece(const Candidate& candidate, std::size_t unit) {
  const Focus original{subject_, subject_.units.at(unit)};
  const Relaunch* relaunch = relaunch_of(candidate, original.launch());
  const Launch launch = relaunch != nullptr ? relaunched(original.launch(), *relaunch) : original.launch();
  try {
    return {original, candidate, launch,
            relaunch != nullptr ? *relaunch : unchanged_launch(launch.global.size()),
            cache_.kernel_for_any_call(launch, candidate.files)};
  } catch (const Failure& failure) {
    throw Unsupported((candidate.files.empty() ? "" : "clwhy's own rewrite is at fault: ") +
                      std::string(failure.what()));
  }
}

Candidate Workshop::with_remainders(Candidate candidate) {
  for (const Step& step : std::vector(candidate.steps)) {
    const Relaunch* relaunch = relaunch_of(candidate, subject_.launches[subject_.units[step.unit].typical()]);
    int preparations_left = kMostPreparations;
    if (relaunch != nullptr && relaunch->remainder)
      candidate = worked_on(candidate, step.unit, write_remainder, preparations_left);
  }
  return candidate;
}

Candidate Workshop::with_plain_loops(const Candidate& candidate, std::size_t unit) {
  int preparations_left = kMostPreparations;
  try {
    return worked_on(
        candidate, unit,
        [](const Workpiece& piece, Draft& /*draft*/) {
          need_inlined_helpers(piece);
          need_no_grid_stride(piece);
          need_plain_loops(piece);
        },
        preparations_left);
  } catch (const Unsupported&) {
    return candidate;  // the step itself will give the reason
  }
}

std::vector<Offer> Workshop::offers(const Transform& transform, const Candidate& candidate,
                                    std::size_t unit) {
  const Focus original{subject_, subject_.units.at(unit)};
  const auto has_its_kernel = [&](const Unit& other) {
    return first_launch_like(subject_.launches[other.typical()]) == first_launch_like(original.launch());
  };
  if (&*std::ranges::find_if(subject_.units, has_its_kernel) != &original.unit) return {};
  std::vector<Offer> offers;
  try {
    const Workpiece piece = workpiece(candidate, unit);
    const Candidate plain = transform.reads_indices ? with_plain_loops(candidate, unit) : candidate;
    offers = plain.files == candidate.files
                 ? transform.offers(piece)
                 : placed_in_loops(transform.offers(workpiece(plain, unit)), piece);
  } catch (const Unsupported&) {
    return {};  // the kernel is past analysis
  } catch (const InsideMacro&) {
    return {};
  }
  std::erase_if(offers, [](const Offer& offer) { return offer.steps.empty(); });
  for (Offer& offer : offers) {
    for (Step& step : offer.steps) std::tie(step.transform, step.unit) = std::pair(&transform, unit);
  }
  return offers;
}

Candidate Workshop::worked_on(Candidate candidate, std::size_t unit, const Work& work,
                              int& preparations_left) {
  while (true) {
    const Workpiece piece = workpiece(candidate, unit);
    Work preparation;
    try {
      Draft draft(piece);
      work(piece, draft);
      Candidate next = candidate;
      next.files = draft.editor.finish(candidate.files);
      if (draft.relaunch != piece.relaunch)
        next.relaunches[first_launch_like(piece.original.launch())] = draft.relaunch;
      next.options = draft.options;
      next.parallel_counters = draft.parallel_counters;
      next.rounds |= draft.rounds || draft.reorders_sums;
      if (draft.reorders_sums && !next.before_reordering)
        next.before_reordering = std::make_shared<const Candidate>(candidate);
      return next;
    } catch (const InsideMacro& obstacle) {
      preparation = std::bind_front(unfold_macro, obstacle.use);
    } catch (const InsideSharedFunction& obstacle) {
      preparation = std::bind_front(copy_function, obstacle.function - piece.program.root.children.data());
    } catch (const Preparation& needed) {
      preparation = needed.run;
    }
    if (--preparations_left < 0)
      throw Unwritable("the step would have to expand too many macros or copy too many shared functions");
    // A preparation names places in this parse, so after one of its own the work is asked again.
    bool is_first = true;
    candidate = worked_on(
        candidate, unit,
        [&](const Workpiece& same, Draft& draft) {
          if (std::exchange(is_first, false)) preparation(same, draft);
        },
        preparations_left);
  }
}

Candidate Workshop::after(const Candidate& candidate, const Step& step) {
  int preparations_left = kMostPreparations;
  Candidate next =
      worked_on(candidate, step.unit, std::bind_front(step.transform->apply, step), preparations_left);
  if (next.files == candidate.files && next.relaunches == candidate.relaunches &&
      next.options == candidate.options)
    throw Unsupported("there is nothing left for it to change");
  next.steps.push_back(step);
  const Launch& own = subject_.launches[subject_.units[step.unit].typical()];
  for (const Launch& launch : subject_.launches) {
    const Relaunch* relaunch = relaunch_of(next, launch);
    if (relaunch == nullptr || first_launch_like(launch) != first_launch_like(own)) continue;
    const bool is_offset = std::ranges::any_of(launch.global_offset, std::identity());
    if (launch.global.size() != own.global.size() || launch.defines != own.defines)
      throw Unsupported("the kernel's launches differ in their dimensions or their defines");
    if (!relaunch->kernel.empty() && (is_offset || !launch.rounds_up))
      throw Unsupported("it is launched with a global offset, or in groups of unequal size");
    if (product(relaunched(launch, *relaunch).local) > subject_.device.largest_group)
      throw Unsupported("its groups would be larger than the device's");
  }
  // This also shows that it still parses.
  return worked_on(
      next, step.unit,
      [&](const Workpiece& piece, Draft& /*draft*/) {
        const bool is_own = piece.relaunch.is_open || piece.relaunch.has_open_groups;
        if (is_own && step.transform->restructures) need_no_unused_variables(piece);
      },
      preparations_left);
}

Candidate Workshop::flattened(std::size_t unit, const std::string& reason) {
  const Candidate original;
  const Workpiece piece = workpiece(original, unit);
  const Text& text = piece.program.text;
  std::string source = text.chars;
  for (std::size_t at = 0; at < source.size(); ++at) {
    const auto holds_it = [&](const Origin& skipped) {
      return skipped.file == text.origins[at].file && skipped.span().holds(text.origins[at].begin);
    };
    if (source[at] != '\n' && std::ranges::any_of(piece.program.skipped, holds_it)) source[at] = ' ';
  }
  for (const Span line : directives_in(source)) {
    const std::string kind = directive_name(source, line);
    if (kind.starts_with("if") || kind.starts_with("el") || kind == "endif")
      source.replace(line.begin, line.size(), line.size(), ' ');
  }
  return {.files = {{piece.program.sources.files.front().path, source}}, .unwritable = reason};
}

std::vector<fact::HostChange> Workshop::host_changes(const Candidate& candidate) const {
  std::vector<fact::HostChange> changes;
  for (const auto& [launch, relaunch] : candidate.relaunches) {
    std::vector<std::string> parameters;
    for (const Node& parameter : subject_.kernels[launch]->function().children)
      parameters.push_back((parameter.type.is_address() ? "the bytes of " : "") + parameter.name);
    changes.push_back(host_change(relaunch, subject_.launches[launch], parameters));
  }
  if (!candidate.options.empty())
    changes.push_back({.options = {candidate.options.begin(), candidate.options.end()}});
  return changes;
}

FileTexts Workshop::annotated(const Candidate& candidate) {
  Candidate result = with_remainders(candidate);
  for (std::size_t unit = 0; unit < subject_.units.size(); ++unit) {
    if (std::ranges::count(candidate.steps, unit, &Step::unit) == 0) continue;
    std::string note;
    for (const fact::HostChange& change : host_changes(candidate)) {
      if (change.kernel.empty() || change.kernel == subject_.launches[subject_.units[unit].typical()].kernel)
        note += "Host: " + host_text(change) + " ";
    }
    for (const Step& step : candidate.steps) {
      if (step.unit == unit && step.transform->is_inexact) note += words_of(step.facts).gives_up + " ";
    }
    if (candidate.rounds) note += "Its results can differ from the original's by rounding.";
    if (note.empty()) continue;
    int preparations_left = kMostPreparations;
    result = worked_on(
        result, unit,
        [&](const Workpiece& piece, Draft& draft) {
          Origin start = draft.editor.place_of(piece.function.span);
          start.end = start.begin;
          draft.editor.replace_in_file(start, comment(note));
        },
        preparations_left);
  }
  return result.files;
}

std::vector<Launch> Workshop::launches_of(const Candidate& candidate, std::vector<Launch> launches) {
  const FileTexts files = with_remainders(candidate).files;
  std::map<std::string, std::string> sources;  // launches can be many, and their files few
  for (Launch& launch : launches) {
    const std::string key =
        fmt::format("{} {}", launch.file,
                    std::ranges::find(launches, launch.defines, &Launch::defines) - launches.begin());
    if (!sources.contains(key)) sources[key] = files.empty() ? "" : cache_.changed_source(launch, files);
    if (const Relaunch* relaunch = relaunch_of(candidate, launch)) launch = relaunched(launch, *relaunch);
    launch.rewritten = sources.at(key);
    for (const std::string& option : candidate.options) launch.added_options += " " + option;
  }
  return launches;
}

std::vector<Launch> Workshop::launches_to_screen(const Candidate& candidate) {
  std::vector<Launch> launches = launches_of(candidate, subject_.launches);
  if (candidate.files.empty()) return launches;
  const FileTexts files = with_remainders(candidate).files;
  for (std::size_t index = 0; index < launches.size(); ++index) {
    const std::size_t first = first_launch_like(subject_.launches[index]);
    const std::string& source = launches[index].rewritten;
    const auto count = [&](const char* word) { return find_word(source, {0, source.size()}, word).size(); };
    const auto changes_it = [&](const Step& step) {
      return first_launch_like(subject_.launches[subject_.units[step.unit].typical()]) == first;
    };
    if (count("kernel") + count("__kernel") <= kMostKernelsBuiltTogether) continue;
    Launch unwritten = launches[index];
    unwritten.rewritten.clear();
    launches[index].rewritten = std::ranges::none_of(candidate.steps, changes_it)
                                    ? ""
                                    : cache_.kernel_for_any_call(unwritten, files)->program().text.chars;
  }
  return launches;
}

}  // namespace clwhy::why
