#include "capture/layer/user_events.hpp"

#include <atomic>
#include <memory>

#include "capture/layer/layer.hpp"

namespace clwhy::capture {
namespace {

using Notify = void(CL_CALLBACK*)(cl_event, cl_int, void*);

struct Callback {
  Notify notify;
  void* data;
};

std::atomic<long> unset_events = 0;
thread_local int callbacks_running = 0;

cl_event create_user_event(cl_context context, cl_int* error) {
  cl_event event = next().clCreateUserEvent(context, error);
  if (event != nullptr) ++unset_events;
  return event;
}

cl_int set_user_event(cl_event event, cl_int status) {
  const cl_int error = next().clSetUserEventStatus(event, status);
  if (error == CL_SUCCESS) --unset_events;
  return error;
}

void CL_CALLBACK run_callback(cl_event event, cl_int status, void* wrapped) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(wrapped));
  ++callbacks_running;
  callback->notify(event, status, callback->data);
  --callbacks_running;
}

cl_int set_callback(cl_event event, cl_int status, Notify notify, void* data) {
  if (notify == nullptr) return next().clSetEventCallback(event, status, notify, data);
  auto* callback = new Callback{notify, data};
  const cl_int error = next().clSetEventCallback(event, status, run_callback, callback);
  if (error != CL_SUCCESS) delete callback;
  return error;
}

}  // namespace

bool must_not_wait() { return unset_events > 0 || callbacks_running > 0; }

void watch_user_events(cl_icd_dispatch& calls) {
  calls.clCreateUserEvent = create_user_event;
  calls.clSetUserEventStatus = set_user_event;
  calls.clSetEventCallback = set_callback;
}

}  // namespace clwhy::capture
