#pragma once

namespace clwhy {

// A run's status is 0, one of these, or the negated number of the signal that it should end with.
constexpr int kExitFailed = 1;
constexpr int kExitRefused = 2;
constexpr int kExitNotChecked = 3;
constexpr int kExitTimedOut = 124;

}  // namespace clwhy
