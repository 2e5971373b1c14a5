// What an experiment file says, before any expression is evaluated.
#pragma once

#include "describe/launch.hpp"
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
  enum class Kind { constant, counting, random, file, permutation, sorted };

  Kind kind = Kind::constant;
  std::vector<Expression> numbers;  // the value; none, or start and step; none, or low and high
  DataFile file;
};

struct ToleranceSpec {
  Expression absolute;
  Expression relative;
};

struct ImageSpec {
  std::vector<Expression> sides;
  ImageFormat format;  // without its sides
};

struct BufferSpec {
  std::string name;
  Element element;
  Expression count;  // of an image, its first side
  Role role = Role::input;
  std::optional<FillSpec> fill;
  std::optional<DataFile> expect;
  std::optional<ToleranceSpec> tolerance;
  std::optional<ImageSpec> image;
  std::string stands_for;  // the control's buffer, which a variant is given this one in place of
  Element its_element;     // the type of that one
};

struct ArgumentSpec {
  enum class Kind { plain, local, list, view, fixed };

  Kind kind = Kind::plain;
  Expression value;                 // or a buffer's name
  std::vector<Expression> numbers;  // of a list, or a view's offset
  bool is_cast = false;
  std::string nesting;  // of a list
  Argument fixed;       // one that no parameter changes

  [[nodiscard]] bool names(const std::string& buffer) const {
    return (kind == Kind::plain || kind == Kind::view) && value.text == buffer;
  }
};

struct LaunchSpec {
  std::string kernel;
  Place kernel_place;
  std::vector<ArgumentSpec> args;
  Place args_place;
  std::vector<Expression> global;
  std::vector<Expression> local;
  std::vector<Expression> global_offset;
  bool rounds_up = true;
  std::optional<Expression> repeat;
  std::vector<Expression> swap;  // none, or two buffers that change places after each launch
};

struct VariantSpec {
  std::string name;
  Place place;
  std::filesystem::path source;
  std::string options;
  std::vector<Variable> defines;
  std::vector<LaunchSpec> launches;
  std::optional<Expression> repeat;  // of them all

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
  std::string captured_on;            // the device that the expected outputs come from, if any
};

// Refuses a file with a mistake, by its line. `settings` are those of --set. `text`, if there is one, takes
// the place of the file's.
Experiment read_experiment(const std::filesystem::path& path, const std::vector<std::string>& settings = {},
                           const std::optional<std::string>& text = {});

// One --set NAME=VALUE.
Variable read_setting(const std::string& setting);

// Its kernels, their headers, and its data.
std::vector<std::filesystem::path> files_read_by(const Experiment& experiment);

Experiment at_check_values(Experiment experiment);

}  // namespace clwhy
