// An experiment file that clwhy writes for a person to read and edit.
#pragma once

#include <string>
#include <vector>

namespace clwhy {

// Each value is TOML already.
using Keys = std::vector<std::pair<std::string, std::string>>;

struct DraftBuffer {
  std::string name;
  Keys keys;
  std::string comment;
};

struct DraftArgument {
  std::string value;
  std::string comment;
};

struct DraftVariant {
  std::string name;  // empty: the kernel's
  std::string kernel;
  std::vector<DraftArgument> args;
  Keys keys;
  std::string comment;
};

struct Draft {
  std::string comment;
  std::string name;  // any text; what a name cannot hold is replaced
  std::string source;
  std::string options;
  std::string captured_on;
  Keys params;
  Keys defines;
  Keys check;
  std::vector<DraftBuffer> buffers;
  std::vector<DraftVariant> variants;
};

std::string toml_text(const Draft& draft);

// As a comment, for a person to switch on.
std::string commented_out(const std::vector<DraftBuffer>& buffers, const DraftVariant& variant);

// Like `wanted`, valid, and not yet a parameter, a define or a buffer.
std::string unused_name(std::string wanted, const Draft& draft);

std::string string_text(const std::string& text);
std::string float_text(double value);
std::string list_text(const std::vector<std::string>& values);

}  // namespace clwhy
