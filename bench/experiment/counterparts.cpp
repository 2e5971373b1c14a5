#include "experiment/counterparts.hpp"

#include <algorithm>

namespace clwhy {
namespace {

using Specs = std::vector<BufferSpec*>;

bool is_output(const BufferSpec& buffer) { return buffer.role == Role::output; }

bool is_drawn(const BufferSpec& buffer) {
  using Kind = FillSpec::Kind;
  const Kind kind = buffer.fill.value_or(FillSpec{}).kind;
  return buffer.role == Role::input &&
         (kind == Kind::random || kind == Kind::permutation || kind == Kind::sorted);
}

Specs only_given_to(const VariantSpec& one, const VariantSpec& other, bool (*is_wanted)(const BufferSpec&),
                    Experiment& experiment) {
  Specs found;
  for (BufferSpec& buffer : experiment.buffers) {
    if (is_wanted(buffer) && one.takes(buffer) && !other.takes(buffer)) found.push_back(&buffer);
  }
  return found;
}

bool can_stand_for(const BufferSpec& own, const BufferSpec& controls) {
  return own.element.index() == controls.element.index() ||
         (!is_integer(own.element) && !is_integer(controls.element));
}

void pair(BufferSpec& own, const BufferSpec& controls) {
  own.stands_for = controls.name;
  own.its_element = controls.element;
}

[[noreturn]] void refuse_missing(const VariantSpec& variant, const BufferSpec& output,
                                 const std::string& more = "") {
  variant.launches.back().args_place.refuse(variant.name + " never gets the output " + output.name + more);
}

void pair_outputs(const VariantSpec& variant, const VariantSpec& control, Experiment& experiment) {
  const Specs own = only_given_to(variant, control, is_output, experiment);
  const Specs controls = only_given_to(control, variant, is_output, experiment);
  if (own.size() < controls.size()) refuse_missing(variant, *controls[own.size()]);
  if (own.size() > controls.size()) refuse_missing(control, *own[controls.size()]);
  for (std::size_t index = 0; index < own.size(); ++index) {
    const bool is_taken = !own[index]->stands_for.empty() && own[index]->stands_for != controls[index]->name;
    if (is_taken) refuse_missing(variant, *controls[index]);
    if (!can_stand_for(*own[index], *controls[index]))
      refuse_missing(
          variant, *controls[index],
          ", and " + own[index]->name + " cannot take its place: their types must be equal, or both floats");
    pair(*own[index], *controls[index]);
  }
}

void pair_inputs(const VariantSpec& variant, const VariantSpec& control, Experiment& experiment) {
  const Specs own = only_given_to(variant, control, is_drawn, experiment);
  const Specs controls = only_given_to(control, variant, is_drawn, experiment);
  for (std::size_t index = 0; index < std::min(own.size(), controls.size()); ++index) {
    if (can_stand_for(*own[index], *controls[index])) pair(*own[index], *controls[index]);
  }
}

}  // namespace

void pair_buffers(Experiment& experiment) {
  const VariantSpec& control = experiment.variants.front();
  for (const BufferSpec& buffer : experiment.buffers) {
    const auto takes_it = [&](const VariantSpec& variant) { return variant.takes(buffer); };
    if (is_output(buffer) && std::ranges::none_of(experiment.variants, takes_it))
      refuse_missing(control, buffer);
  }
  for (const VariantSpec& variant : experiment.variants) {
    pair_outputs(variant, control, experiment);
    pair_inputs(variant, control, experiment);
  }
}

}  // namespace clwhy
