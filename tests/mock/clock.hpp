// A steady clock for tests. Linked or preloaded, it takes the place of std::chrono::steady_clock.
#pragma once

#include <chrono>

namespace clwhy::mock {

// While the variable MOCK_CLOCK is set, time moves by pass(), and by a nanosecond at each reading.
// Forked processes share it.
bool is_time_made_up();

// Returns the time before.
std::chrono::nanoseconds pass(std::chrono::nanoseconds span);

}  // namespace clwhy::mock
