#include "experiment/launches.hpp"

#include <algorithm>

#include "experiment/buffers.hpp"
#include "support/spelling.hpp"

namespace clwhy {
namespace {

constexpr int kGlobalBits = 40;
constexpr int kLocalBits = 30;
constexpr double kLeftOpen = -0.125;  // no size can be that by mistake
constexpr std::size_t kMostLaunchesRun = 10000;

Define define_of(const std::string& name, const Expression& value, const Bindings& scope) {
  return {name, value.plain || value.is_word ? value.text : number_text(scope.number(value))};
}

std::vector<std::string> buffer_names(const Experiment& experiment) {
  std::vector<std::string> names(experiment.buffers.size());
  std::ranges::transform(experiment.buffers, names.begin(), &BufferSpec::name);
  return names;
}

View view_of(const ArgumentSpec& spec, const Experiment& experiment, const Bindings& scope) {
  const Place& place = spec.value.place;
  const auto buffer = std::ranges::find(experiment.buffers, spec.value.text, &BufferSpec::name);
  if (buffer == experiment.buffers.end())
    place.refuse(unknown("buffer", spec.value.text, buffer_names(experiment)));
  const View view{scope.offset(spec.numbers.front(), "the offset", kGlobalBits), spec.is_cast};
  if (view.offset > 0 && buffer->image) place.refuse(buffer->name + " is an image, which takes no offset");
  const std::size_t count = make_buffer(*buffer, scope, experiment.is_reduced).count;
  if (view.offset >= count)
    place.refuse(
        fmt::format("the offset is {}, and {} has only {} elements", view.offset, buffer->name, count));
  return view;
}

Argument argument_of(const ArgumentSpec& spec, const Experiment& experiment, const Bindings& scope) {
  using Kind = ArgumentSpec::Kind;
  if (spec.kind == Kind::fixed) return spec.fixed;
  if (spec.kind == Kind::local) return LocalBytes{scope.size(spec.value, "local_bytes", kGlobalBits)};
  if (spec.kind == Kind::list) {
    Numbers list{.nesting = spec.nesting};
    for (const Expression& number : spec.numbers) list.values.push_back(scope.number(number));
    return list;
  }
  const std::vector<std::string> buffers = buffer_names(experiment);
  if (std::ranges::count(buffers, spec.value.text) > 0) return spec.value.text;
  return Number{scope.number(spec.value, buffers)};
}

void add_arguments_and_sizes(const LaunchSpec& spec, const Experiment& experiment, const Bindings& scope,
                             Launch& launch) {
  for (const ArgumentSpec& argument : spec.args) {
    if (argument.kind == ArgumentSpec::Kind::view)
      launch.views[launch.args.size()] = view_of(argument, experiment, scope);
    launch.args.push_back(argument_of(argument, experiment, scope));
  }
  for (const Expression& side : spec.global) launch.global.push_back(scope.size(side, "global", kGlobalBits));
  const auto is_left_open = [&](const Expression& side) { return scope.number(side) == kLeftOpen; };
  for (const Expression& side :
       std::ranges::any_of(spec.local, is_left_open) ? std::vector<Expression>{} : spec.local)
    launch.local.push_back(scope.size(side, "local", kLocalBits));
  for (const Expression& side : spec.global_offset)
    launch.global_offset.push_back(scope.offset(side, "global_offset", kGlobalBits));
  launch.rounds_up = spec.rounds_up;
}

Launch with_swapped(Launch launch, const std::vector<Expression>& pair, const Experiment& experiment) {
  for (const Expression& name : pair) {
    if (!launch.takes(name.text))
      name.place.refuse(fmt::format("swap names {}, which is no buffer in args", name.text));
    if (std::ranges::find(experiment.buffers, name.text, &BufferSpec::name)->role == Role::input)
      name.place.refuse(fmt::format(
          "swap would write to the input {}. Give it scratch = true or output = true", name.text));
  }
  for (Argument& argument : launch.args) {
    auto* name = std::get_if<std::string>(&argument);
    if (name != nullptr && std::ranges::count(pair, *name, &Expression::text) > 0)
      *name = pair[*name == pair[0].text ? 1 : 0].text;
  }
  return launch;
}

// Each time makes `launches`, after `before` others.
std::size_t times_of(const std::optional<Expression>& repeat, std::size_t launches, std::size_t before,
                     const Bindings& scope) {
  if (!repeat) return 1;
  const std::size_t times = scope.size(*repeat, "repeat", kGlobalBits);
  if (before + times * launches > kMostLaunchesRun)
    repeat->place.refuse(fmt::format("repeat makes {} launches, and the limit is {}",
                                     before + times * launches, kMostLaunchesRun));
  return times;
}

std::set<std::string> spellings_of(const Expression& side, const Experiment& experiment,
                                   const VariantSpec& variant) {
  if (side.plain) return {number_text(*side.plain)};
  std::set<std::string> names;
  for (const Variable& variable : experiment.variables) {
    if (variable.is_define && variable.name == side.text) names.insert(variable.name);
  }
  for (const Variable& own : variant.defines) {
    if (own.name == side.text || own.values.front().text == side.text) names.insert(own.name);
  }
  return names;
}

}  // namespace

std::vector<Launch> launches_at(const Experiment& experiment, const VariantSpec& variant,
                                const SweepPoint& point) {
  Bindings scope = scope_at(experiment, point);
  if (std::ranges::count(experiment.variables, kDriversChoice, &Variable::name) == 0)
    scope.define(kDriversChoice, kLeftOpen);
  std::vector<Define> defines;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const Variable& variable = experiment.variables[i];
    if (variable.is_define) defines.push_back(define_of(variable.name, variable.values[point[i]], scope));
  }
  for (const Variable& own : variant.defines) {
    defines.push_back(define_of(own.name, own.values.front(), scope));
    if (!own.values.front().is_word) scope.define(own.name, scope.number(own.values.front()));
  }
  std::vector<Launch> launches;
  for (std::size_t position = 0; position < variant.launches.size(); ++position) {
    const LaunchSpec& spec = variant.launches[position];
    Launch launch{variant.source.filename().string(), spec.kernel, defines};
    launch.user = {variant.source.parent_path().string(), variant.options, spec.kernel_place.brief(),
                   spec.args_place.brief(), position};
    for (const Expression& side : spec.local) {
      launch.user->group_spellings.push_back(spellings_of(side, experiment, variant));
      launch.user->may_leave_group_open |= side.text.find(kDriversChoice) != std::string::npos;
    }
    add_arguments_and_sizes(spec, experiment, scope, launch);
    const std::array in_turn{launch, with_swapped(launch, spec.swap, experiment)};
    const std::size_t times = times_of(spec.repeat, 1, launches.size(), scope);
    for (std::size_t time = 0; time < times; ++time) launches.push_back(in_turn.at(time % 2));
  }
  return repeated(launches, times_of(variant.repeat, launches.size(), 0, scope));
}

}  // namespace clwhy
