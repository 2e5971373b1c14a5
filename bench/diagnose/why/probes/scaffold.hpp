// Writes the source of a change that needs state: it passes that to every function, and sends accesses
// through functions that can change their addresses.
#pragma once

#include "diagnose/why/probes/rewrite.hpp"

namespace clwhy::why {

// Offsets are kept in 32 bits.
constexpr std::size_t kLargestRedirected = std::size_t{1} << 31;

// With `group`, the kernel requires that size.
std::string scaffolded(const Change& change, const Subject& subject, std::size_t launch,
                       const std::vector<std::size_t>& group);

// "__global"
std::string keyword_of(AddressSpace space);

// A function for Change::functions, whose first parameter is the state.
std::string helper_function(const std::string& result, const std::string& name, const std::string& parameters,
                            const std::string& body);

// Makes the call go to such a function.
void call_helper(const Node& call, const std::string& name, Edits& edits);

// Evaluates `expression` whenever the loop ends, by its condition or a break. Its start would be simpler, but
// nothing may stand between a loop and its pragma. A missing condition must have been inserted before.
void on_leaving(const Node& loop, const std::string& expression, const Program& program, Edits& edits);

}  // namespace clwhy::why
