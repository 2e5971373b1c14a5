#include "run/worker.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "support/error.hpp"

namespace clwhy {
namespace {

TEST(Worker, IsNotEndedByTheDeadlineOfAnotherThatWasKilled) {
  const watchdog::Limits limits{.case_seconds = 0.01};
  Worker quick(limits, [](const Message& request, const Worker::Listener&) { return request; });
  Worker stuck(limits, [](const Message&, const Worker::Listener&) {
    const watchdog::Deadline deadline(watchdog::Scope::whole_case);
    return Message(pause());
  });
  EXPECT_EQ(quick.ask(1), 1);
  EXPECT_THROW(stuck.ask(2), Died);
  EXPECT_EQ(quick.ask(3), 3);
}

}  // namespace
}  // namespace clwhy
