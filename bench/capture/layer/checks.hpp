// Compares the results of checks once the device has made them, on a thread of the layer's own.
#pragma once

#include "capture/layer/check.hpp"

namespace clwhy::capture {

struct PendingCheck {
  Check check;
  CheckedSeries* set = nullptr;  // null past the limit
  Event original;                // null if the check was given up, and its commands only have to end
};

// Whether it fits beside those in flight.
bool has_room_for(const Check& check);

void compare_when_ended(PendingCheck pending);

// Only where waiting is allowed.
void await_checks();

}  // namespace clwhy::capture
