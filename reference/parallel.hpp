#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace clwhy::reference {

// The cores that this process may run on.
std::ptrdiff_t core_count();

// Calls work(first, length) for pieces of up to `piece` that cover [0, count), on all cores. The threads
// start once per process and sleep between calls. If a piece throws, those not yet begun are dropped and the
// caller gets the exception. Calls may nest.
void in_parallel(std::ptrdiff_t count, std::ptrdiff_t piece,
                 const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& work);

}  // namespace clwhy::reference
