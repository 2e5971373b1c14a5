#pragma once

namespace clwhy::capture {

// Whether waiting for a launch here could hang: it may wait for an event that this thread is yet to set, or
// this may be the driver's own thread.
bool must_not_wait();

}  // namespace clwhy::capture
