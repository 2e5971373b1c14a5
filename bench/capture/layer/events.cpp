#include "capture/layer/events.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "capture/layer/checks.hpp"
#include "capture/layer/habits.hpp"
#include "capture/layer/saver.hpp"
#include "capture/layer/spans.hpp"
#include "capture/layer/timing.hpp"

namespace clwhy::capture {
namespace {

using Notify = void(CL_CALLBACK*)(cl_event, cl_int, void*);

std::atomic<long> delays = 0;

auto& last_copies() { return lasting<Registry<cl_event, Event>>(); }

Event last_copy_of(cl_event event) {
  return delays > 0 ? last_copies().find(event).value_or(nullptr) : nullptr;
}

cl_int finish(cl_command_queue queue) {
  const cl_int error = next().clFinish(queue);
  note_wait(Wait::finish);
  after_waiting(true);
  return error;
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  const cl_int error = next().clWaitForEvents(count, events);
  for (cl_uint index = 0; error == CL_SUCCESS && index < count; ++index) {
    if (const Event copy = last_copy_of(events[index]))
      next().clWaitForEvents(1, std::array{copy.get()}.data());
  }
  if (error == CL_SUCCESS && std::any_of(events, events + count, is_last_command)) note_wait(Wait::events);
  after_waiting(false);
  return error;
}

cl_int event_info(cl_event event, cl_event_info what, std::size_t size, void* value, std::size_t* size_out) {
  const cl_int error = next().clGetEventInfo(event, what, size, value, size_out);
  if (error != CL_SUCCESS || what != CL_EVENT_COMMAND_EXECUTION_STATUS || value == nullptr) return error;
  cl_int& status = *static_cast<cl_int*>(value);
  const Event copy = status == CL_COMPLETE ? last_copy_of(event) : nullptr;
  if (copy && status_of(copy.get()) > CL_COMPLETE) status = CL_RUNNING;
  return error;
}

struct DelayedCallback {
  Event launched;
  Notify notify;
  void* data;
};

void CL_CALLBACK run_delayed(cl_event /*copy*/, cl_int status, void* delayed) {
  const std::unique_ptr<DelayedCallback> callback(static_cast<DelayedCallback*>(delayed));
  cl_event launched = callback->launched.get();
  callback->notify(launched, status < 0 ? std::min(status_of(launched), CL_COMPLETE) : status,
                   callback->data);
}

cl_int set_event_callback(cl_event event, cl_int status, Notify notify, void* data) {
  note_callback();
  const Event copy = status == CL_COMPLETE && notify != nullptr ? last_copy_of(event) : nullptr;
  if (!copy) return next().clSetEventCallback(event, status, notify, data);
  next().clRetainEvent(event);
  auto* callback = new DelayedCallback{owned(event, next().clReleaseEvent), notify, data};
  const cl_int error = next().clSetEventCallback(copy.get(), status, run_delayed, callback);
  if (error != CL_SUCCESS) delete callback;
  return error;
}

template <auto kCall, class... Arguments>
cl_int set_destructor_callback(Arguments... arguments) {
  note_callback();
  return (next().*kCall)(arguments...);
}

}  // namespace

void delay_until(cl_event launched, const Event& last_copy) {
  ++delays;
  last_copies().put(launched, last_copy);
}

void end_delay(cl_event launched) {
  last_copies().erase(launched);
  --delays;
}

WaitList::WaitList(cl_uint count, const cl_event* given) noexcept : given_(given) {
  if (delays == 0 || given == nullptr) return;
  quietly([&] {
    replaced_.assign(given, given + count);
    for (cl_event& event : replaced_) {
      if (Event copy = last_copy_of(event)) event = copies_.emplace_back(std::move(copy)).get();
    }
  });
}

void after_waiting(bool for_whole_queue) noexcept {
  const OwnWork own;
  quietly([&] {
    collect_times(for_whole_queue);
    is_capturing() ? await_saving() : await_checks();
  });
}

void watch_events(cl_icd_dispatch& calls) {
  using All = cl_icd_dispatch;
  calls.clFinish = finish;
  calls.clWaitForEvents = wait_for_events;
  calls.clGetEventInfo = event_info;
  calls.clSetEventCallback = set_event_callback;
  calls.clSetMemObjectDestructorCallback = set_destructor_callback<&All::clSetMemObjectDestructorCallback>;
  calls.clSetContextDestructorCallback = set_destructor_callback<&All::clSetContextDestructorCallback>;
}

}  // namespace clwhy::capture
