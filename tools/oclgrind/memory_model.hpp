// Counts one request by the model of diagnose/request_cost.hpp, and adds atomics and private arrays to it.
#pragma once

#include "code.hpp"

namespace clwhy {

// `touches` has one entry for each active lane, in the order of the lanes. Leaves `values` and `split` at 0.
Requests price(RequestKind access, const std::vector<Touch>& touches, const Model& model);

// Compilers add the values of such a warp up first, and make one atomic.
bool is_one_address(const std::vector<Touch>& touches);

// The atomics of a request that have to be done one after another, for each cache line that it touches.
std::map<std::size_t, double> serial_atomics(const std::vector<Touch>& touches, const Model& model);

// The different words that the lanes take of their private arrays, each of which is a request of its own.
double private_requests(const std::vector<Touch>& touches);

}  // namespace clwhy
