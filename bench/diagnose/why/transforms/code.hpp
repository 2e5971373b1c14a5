// Pieces of OpenCL C that several transforms write.
#pragma once

#include "diagnose/why/analysis/conditions.hpp"
#include "diagnose/why/analysis/dependence.hpp"
#include "diagnose/why/analysis/variation.hpp"
#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

using Texts = std::vector<std::string>;

std::string comment(const std::string& sentences);

// `head {`, the lines, and `}`.
std::string block(const std::string& head, const std::string& lines);

// The same, but one short statement follows its head without braces. An empty head leaves the lines alone.
std::string under(const std::string& head, const std::string& lines);
std::string only_if(const Texts& conditions, const std::string& lines);

std::string if_else(const Texts& conditions, const std::string& lines, const std::string& otherwise);

// The text and then the items, with a line break after a joint wherever a line would be long.
std::string wrapped(const Texts& items, const std::string& joint, std::string text);

// `head(first, second)`, on several lines if it is long.
std::string with_list(const std::string& head, const Texts& items);

// "for (int row = 0; row < ROWS; ++row)", with a pragma that unrolls it.
std::string unrolled_loop(const std::string& counter, const std::string& count);

// "[ROWS][COLUMNS]", with the texts of the dimensions that are in `along`.
std::string subscripts(Dimensions along, const std::array<std::string, 3>& texts);

std::string upper_case(std::string name);

// As the user spells it, without its qualifiers; for a pointer, with them and with its star.
std::string type_text(const Node& variable, const Editor& editor);

// That of a pointer's or an array's elements.
std::string element_text(const Node& variable, const Editor& editor);

// "[16][TILE + 1]", or nothing for a variable that is no array.
std::string array_sizes(const Node& variable, const Editor& editor);

// "in != out && pitch != 0"
std::string provisos_text(const Provisos& provisos);

// For a guess at the kernel once its guards have become clamps.
std::set<const Node*> branches_of(const Workpiece& piece);

// Whether it runs only where a comparison of pointers has failed.
bool is_on_general_path(const Node& statement);

// The smallest parts of the nodes that together have everything but what passes the test.
Nodes parts_without(const Nodes& nodes, const std::function<bool(const Node&)>& test);

std::string condition_text(const Condition& condition, const Editor& editor,
                           const Substitution& substitute = {});

// "for (int k = 0; k < n; ++k)", with any pragma above it.
std::string head_of(const Node& loop, const Editor& editor, const Substitution& substitute = {});

// The loop's start, so many iterations on.
std::string later_start(const LoopRange& range, const std::string& iterations, const Workpiece& piece,
                        const Editor& editor, const Substitution& substitute = {});

// " * step", or nothing for a loop that counts in ones.
std::string times_step(const LoopRange& range, const Editor& editor, const Substitution& substitute = {});

// The loop's first test, which must pass before anything is added to its start, since an empty range can
// start anywhere. Nothing, if the start is small and not negative.
Texts runs_at_all(const Node& loop, const Workpiece& piece, const Editor& editor,
                  const Substitution& substitute = {});

// The statements of a body, with their comments.
std::string body_lines(const Node& body, const Editor& editor, const Substitution& substitute = {});

// Replaces these nodes.
Substitution replacing(std::map<const Node*, std::string> texts);

// Replaces the uses of these variables.
Substitution renaming(std::map<const Node*, std::string> texts, const Program& program);

// The variables with one value that the nodes need, and that pass the test, in the order of their
// definitions. It follows the definitions of those that pass.
Nodes variables_behind(const Nodes& nodes, const Values& values,
                       const std::function<bool(const Node&)>& test);

// A declaration of each, with its definition.
std::string restated(const Nodes& variables, const Values& values, const Editor& editor,
                     const Substitution& substitute = {});

// Whether a macro without parameters has a part in it, whose value other builds can change.
bool has_define(const Node& node, const Program& program);

// No option can change a constant in it, or in the variables that it names.
bool is_alike_in_every_build(const Node& node, const Workpiece& piece);

// A literal 0, or a list or a vector of them, in every build.
bool is_zero(const Node& node, const Program& program);

// These throw Unsupported or Unwritable.
void require_clear(const Workpiece& piece);     // every access is known, in every build
void require_uncalled(const Workpiece& piece);  // no other kernel calls it
void require_fixed_types(const Workpiece& piece);
void require_unmeasured(const Node& variable, const Workpiece& piece);  // by sizeof

// Whether what other defines would compile has a word that starts so.
bool is_in_unseen_code(const Workpiece& piece, std::initializer_list<const char*> starts);

}  // namespace clwhy::why
