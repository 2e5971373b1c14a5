// What an experiment file says, before any expression is evaluated.
#pragma once

#include "describe/problem.hpp"
#include "experiment/expression.hpp"

namespace clwhy {

// An entry of [params], [defines] or [check].
struct Variable {
  std::string name;
  Place place;
  std::vector<Expression> values;
  bool is_swept = false;
  bool is_define = false;
};

struct DataFile {
  Place place;
  std::filesystem::path path;
};

struct FillSpec {
  enum class Kind { constant, counting, random, file };

  Kind kind = Kind::constant;
  std::vector<Expression> numbers;  // the value; none, or start and step; none, or low and high
  DataFile file;
};

struct ToleranceSpec {
  Expression absolute;
  Expression relative;
};

struct BufferSpec {
  std::string name;
  Element element;
  Expression count;
  Role role = Role::input;
  std::optional<FillSpec> fill;
  std::optional<DataFile> expect;
  std::optional<ToleranceSpec> tolerance;
};

struct ArgumentSpec {
  Expression value;  // or a buffer's name
  bool is_local = false;
};

struct LaunchSpec {
  std::string kernel;
  Place kernel_place;
  std::vector<ArgumentSpec> args;
  Place args_place;
  std::vector<Expression> global;
  std::vector<Expression> local;
};

struct VariantSpec {
  std::string name;
  Place place;
  std::filesystem::path source;
  std::string options;
  std::vector<Variable> defines;
  std::vector<LaunchSpec> launches;

  [[nodiscard]] bool takes(const BufferSpec& buffer) const;
};

struct Experiment {
  std::string name;
  std::vector<Variable> variables;  // in the file's order
  std::vector<Variable> check;
  std::vector<BufferSpec> buffers;
  std::optional<Expression> bytes;
  std::optional<Expression> flops;
  std::vector<VariantSpec> variants;  // the control first
  bool is_reduced = false;            // it has the values of [check]
};

// Refuses a file with a mistake, by its line. `text`, if there is one, takes the place of the file's.
Experiment read_experiment(const std::filesystem::path& path, const std::optional<std::string>& text = {});

// Its kernels, their headers, and its data.
std::vector<std::filesystem::path> files_read_by(const Experiment& experiment);

Experiment at_check_values(Experiment experiment);

}  // namespace clwhy
