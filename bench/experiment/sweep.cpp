#include "experiment/sweep.hpp"

#include <algorithm>

namespace clwhy {
namespace {

bool is_among(const Variable& variable, const std::vector<Parameter>& parameters) {
  return std::ranges::count(parameters, variable.name, &Parameter::name) > 0;
}

// The numbers that say what is computed, as opposed to how.
std::vector<double> problem_numbers(const Experiment& experiment, const SweepPoint& point) {
  const Bindings scope = scope_at(experiment, point);
  std::vector<double> numbers;
  for (const BufferSpec& buffer : experiment.buffers) {
    if (buffer.role != Role::scratch) numbers.push_back(scope.number(buffer.count));
    if (buffer.image && buffer.role != Role::scratch) {
      for (const Expression& side : buffer.image->sides) numbers.push_back(scope.number(side));
    }
    for (const Expression& part : buffer.fill.value_or(FillSpec{}).numbers)
      numbers.push_back(scope.number(part));
  }
  for (const std::optional<Expression>& work : {experiment.bytes, experiment.flops}) {
    if (work) numbers.push_back(scope.number(*work));
  }
  return numbers;
}

}  // namespace

std::vector<SweepPoint> points_of(const Experiment& experiment, const std::vector<Parameter>& tuned) {
  std::vector<SweepPoint> points{{}};
  for (const Variable& variable : experiment.variables) {
    const std::size_t count = is_among(variable, tuned) ? 1 : variable.values.size();
    std::vector<SweepPoint> longer;
    for (const SweepPoint& point : points) {
      for (std::size_t position = 0; position < count; ++position)
        longer.emplace_back(point).push_back(position);
    }
    points = std::move(longer);
  }
  return points;
}

Bindings scope_at(const Experiment& experiment, const SweepPoint& point) {
  Bindings scope;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const Variable& variable = experiment.variables[i];
    const Expression& value = variable.values[point[i]];
    if (!value.is_word) scope.define(variable.name, scope.number(value));
  }
  return scope;
}

std::vector<Param> params_at(const Experiment& experiment, const SweepPoint& point,
                             const std::vector<Parameter>& tuned, bool swept) {
  const Bindings scope = scope_at(experiment, point);
  std::vector<Param> params;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const Variable& variable = experiment.variables[i];
    if (variable.is_swept != swept || is_among(variable, tuned)) continue;
    if (variable.values[point[i]].is_word) {
      params.push_back({.key = variable.name, .text = variable.values[point[i]].text});
      continue;
    }
    const double value = scope.number(variable.values[point[i]]);
    params.push_back({.key = variable.name, .text = number_text(value), .number = value});
  }
  return params;
}

SweepPoint with_choice(const Experiment& experiment, SweepPoint point, const Choice& choice) {
  for (std::size_t i = 0; i < point.size(); ++i) {
    const Variable& variable = experiment.variables[i];
    if (!choice.contains(variable.name)) continue;
    const std::string chosen = fmt::to_string(choice.at(variable.name));
    point[i] = std::ranges::find(variable.values, chosen, &Expression::text) - variable.values.begin();
  }
  return point;
}

std::vector<Parameter> tunable_defines(const Experiment& experiment) {
  std::map<SweepPoint, std::vector<double>> problems;
  for (const SweepPoint& point : points_of(experiment)) problems[point] = problem_numbers(experiment, point);
  std::vector<Parameter> parameters;
  for (std::size_t i = 0; i < experiment.variables.size(); ++i) {
    const Variable& variable = experiment.variables[i];
    const auto is_natural = [](const Expression& value) {
      return value.plain && value.text.find_first_not_of("0123456789") == std::string::npos;
    };
    const auto ignores_it = [&](const auto& problem) {
      SweepPoint first = problem.first;
      first[i] = 0;
      return problem.second == problems.at(first);
    };
    if (!variable.is_define || !variable.is_swept || !std::ranges::all_of(variable.values, is_natural))
      continue;
    if (!std::ranges::all_of(problems, ignores_it)) continue;
    Parameter& parameter = parameters.emplace_back(Parameter{variable.name});
    for (const Expression& value : variable.values)
      parameter.values.push_back(static_cast<std::size_t>(*value.plain));
  }
  return parameters;
}

}  // namespace clwhy
