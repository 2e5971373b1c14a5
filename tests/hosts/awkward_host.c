// Programs that run well alone, and that a careless capture would hang or crash. It needs only a C compiler:
// awkward_host DEVICE CASE, where DEVICE is cpu or anything else for a GPU. Each case prints "done".
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "host.h"

enum { kItems = 4096, kLargeBytes = 32 << 20, kSecondsUntilHung = 100 };

static const char* source =
    "kernel void count(global int* a) { a[get_global_id(0)] += 1; }\n"
    "kernel void later(global int* a) { a[get_global_id(0)] += 2; }\n"
    "kernel void await_host(volatile global const int* flag, global int* a) { while (!*flag) {} a[0] += 1; "
    "}\n"
    "kernel void take_turn(volatile global int* flag) { while (!flag[0]) {} flag[1] = 1; }\n"
    "kernel void rebuild(global uint* a, global const int* is_needed) {\n"
    "  if (!*is_needed) return;\n"
    "  uint value = get_global_id(0);\n"
    "  for (int turn = 0; turn < 20000; ++turn) value = value * value + turn;\n"
    "  a[get_global_id(0)] = value;\n"
    "}\n";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t called_back;

static cl_event launch(cl_command_queue on, cl_kernel kernel, size_t items, cl_event awaited) {
  cl_event event = NULL;
  OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, awaited ? 1 : 0, awaited ? &awaited : NULL,
                            &event));
  return event;
}

static cl_event fill(cl_command_queue on, cl_mem buffer, int value, size_t bytes, cl_event awaited) {
  cl_event event = NULL;
  OK(clEnqueueFillBuffer(on, buffer, &value, sizeof value, 0, bytes, awaited ? 1 : 0,
                         awaited ? &awaited : NULL, &event));
  return event;
}

static int first_of(cl_mem buffer) {
  int value = 0;
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
  return value;
}

static cl_int status_of(cl_event event) {
  cl_int status = 0;
  OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  return status;
}

static void CL_CALLBACK take_lock(cl_event event, cl_int status, void* unused) {
  (void)event, (void)status, (void)unused;
  sem_post(&called_back);
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
}

// The launches are made while a callback is waiting for the lock around them.
static void lock_and_callback(void) {
  cl_mem data = zeros(kLargeBytes);
  cl_kernel count = kernel_on("count", data, NULL);
  cl_event gate = clCreateUserEvent(context, NULL);
  OK(clSetEventCallback(fill(queue, data, 5, kLargeBytes, gate), CL_COMPLETE, take_lock, NULL));
  pthread_mutex_lock(&lock);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFlush(queue));
  sem_wait(&called_back);
  for (int turn = 0; turn < 3; ++turn) launch(queue, count, kItems, NULL);
  pthread_mutex_unlock(&lock);
  REQUIRE(first_of(data) == 8);
}

static void CL_CALLBACK launch_later(cl_event event, cl_int status, void* kernel) {
  REQUIRE(status == CL_COMPLETE && status_of(event) == CL_COMPLETE);
  launch(queue, kernel, kItems, NULL);
  OK(clFlush(queue));
  sem_post(&called_back);
}

static void launch_from_callback(void) {
  cl_mem data = zeros(kLargeBytes);
  cl_kernel later = kernel_on("later", data, NULL);
  cl_event gate = clCreateUserEvent(context, NULL);
  cl_event counted = launch(queue, kernel_on("count", data, NULL), kItems, gate);
  OK(clSetEventCallback(counted, CL_COMPLETE, launch_later, later));
  OK(clReleaseEvent(counted));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFlush(queue));
  sem_wait(&called_back);
  REQUIRE(first_of(data) == 3);
}

// These two need a device that works in the host's own memory.
static void behind_waiting_kernel(const char* name, int takes_data) {
  volatile int* flag = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl_mem data = zeros(4 * kItems);
  cl_mem shared = new_buffer(CL_MEM_USE_HOST_PTR, 4096, (void*)flag);
  cl_event waiting = launch(queue, kernel_on(name, shared, takes_data ? data : NULL), 1, NULL);
  OK(clFlush(queue));
  while (status_of(waiting) > CL_RUNNING) usleep(1000);
  launch(queue, kernel_on("later", data, NULL), kItems, NULL);
  *flag = 1;
  REQUIRE(first_of(data) == 2 + takes_data);
}

static void behind_reading_kernel(void) { behind_waiting_kernel("await_host", 1); }
static void behind_writing_kernel(void) { behind_waiting_kernel("take_turn", 0); }

static void behind_user_event(void) {
  cl_mem data = zeros(4 * kItems);
  cl_event gate = clCreateUserEvent(context, NULL);
  launch(queue, kernel_on("count", data, NULL), kItems, gate);
  launch(queue, kernel_on("later", data, NULL), kItems, NULL);
  OK(clFlush(queue));
  cl_command_queue other = new_queue(0);
  fill(other, zeros(4), 1, 4, NULL);
  OK(clFinish(other));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  REQUIRE(first_of(data) == 3);
}

static void unrelated_user_event(void) {
  cl_mem data = zeros(4 * kItems);
  clCreateUserEvent(context, NULL);
  launch(queue, kernel_on("count", data, NULL), kItems, NULL);
  REQUIRE(first_of(data) == 1);
}

static void never_started(void) {
  launch(queue, kernel_on("count", zeros(4 * kItems), NULL), kItems, clCreateUserEvent(context, NULL));
}

static void cancelled(void) {
  cl_event gate = clCreateUserEvent(context, NULL);
  cl_event launched = launch(queue, kernel_on("count", zeros(4 * kItems), NULL), kItems, gate);
  OK(clSetUserEventStatus(gate, -1));
  clWaitForEvents(1, &launched);
  REQUIRE(status_of(launched) < 0);
}

// Another queue overwrites the results as soon as the launch's event allows.
static void overwritten_at_once(void) {
  cl_command_queue unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem data = new_buffer(CL_MEM_HOST_NO_ACCESS, kLargeBytes, NULL);
  cl_event filled = fill(unordered, data, 1, kLargeBytes, NULL);
  cl_event counted = launch(unordered, kernel_on("count", data, NULL), kItems, filled);
  fill(queue, data, 7, kLargeBytes, counted);
  OK(clFlush(unordered));
  OK(clFinish(queue));
}

// The program polls the event, and then unmaps the memory behind the buffer.
static void freed_at_once(void) {
  void* host = mmap(NULL, kLargeBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl_mem data = new_buffer(CL_MEM_USE_HOST_PTR, kLargeBytes, host);
  cl_kernel count = kernel_on("count", data, NULL);
  cl_event counted = launch(queue, count, kItems, NULL);
  OK(clReleaseKernel(count));
  OK(clReleaseMemObject(data));
  OK(clFlush(queue));
  while (status_of(counted) > CL_COMPLETE) continue;
  munmap(host, kLargeBytes);
  OK(clReleaseEvent(counted));
  OK(clReleaseCommandQueue(queue));
  OK(clReleaseProgram(program));
  OK(clReleaseContext(context));
}

static void forks(void) {
  cl_mem data = zeros(kLargeBytes);
  cl_kernel count = kernel_on("count", data, NULL);
  launch(queue, count, kItems, NULL);
  OK(clFinish(queue));
  launch(queue, count, kItems, NULL);
  const pid_t child = fork();
  if (child == 0) exit(0);
  int status = 1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0 && first_of(data) == 2);
}

// The driver has written its own files by the time of the limit.
static void file_size_limit(void) {
  cl_kernel count = kernel_on("count", zeros(4 * kItems), NULL);
  launch(queue, count, kItems, NULL);
  OK(clFinish(queue));
  cl_mem data = zeros(kLargeBytes);
  const struct rlimit limit = {8 << 20, 8 << 20};
  setrlimit(RLIMIT_FSIZE, &limit);
  launch(queue, kernel_on("later", data, NULL), kItems, NULL);
  REQUIRE(first_of(data) == 2);
}

// After n steps, each element holds n.
static void simulate(int waits_for_each) {
  cl_kernel count = kernel_on("count", zeros(4 * kItems), NULL);
  for (int step = 0; step < 200; ++step) {
    OK(clReleaseEvent(launch(queue, count, kItems, NULL)));
    if (waits_for_each) OK(clFinish(queue));
  }
  OK(clFinish(queue));
}

static void simulation(void) { simulate(1); }
static void simulation_far_ahead(void) { simulate(0); }

static void rebuild(int steps, int period, int waits_for_each) {
  cl_mem is_needed = zeros(4);
  cl_kernel kernel = kernel_on("rebuild", zeros(4 * kItems), is_needed);
  for (int step = 1; step <= steps; ++step) {
    fill(queue, is_needed, step % period == 0, 4, NULL);
    setenv("MOCK_CLOCK", step % period == 0 ? "50000" : "10", 1);  // in microseconds, for the mock driver
    launch(queue, kernel, kItems, NULL);
    if (waits_for_each) OK(clFinish(queue));
  }
  OK(clFinish(queue));
}

static void rare_work(void) { rebuild(100, 10, 1); }
static void rare_work_far_ahead(void) { rebuild(100, 10, 0); }
static void work_at_the_very_end(void) { rebuild(23, 23, 1); }

#define CASE(name) \
  { #name, name }
static const struct {
  const char* name;
  void (*run)(void);
} cases[] = {CASE(lock_and_callback),
             CASE(launch_from_callback),
             CASE(behind_reading_kernel),
             CASE(behind_writing_kernel),
             CASE(behind_user_event),
             CASE(unrelated_user_event),
             CASE(never_started),
             CASE(cancelled),
             CASE(overwritten_at_once),
             CASE(freed_at_once),
             CASE(forks),
             CASE(file_size_limit),
             CASE(simulation),
             CASE(simulation_far_ahead),
             CASE(rare_work),
             CASE(rare_work_far_ahead),
             CASE(work_at_the_very_end)};

int main(int argc, char** argv) {
  REQUIRE(argc == 3);
  alarm(kSecondsUntilHung);
  sem_init(&called_back, 0, 0);
  open_device(argv[1]);
  build(source, "");
  for (size_t index = 0; index < sizeof cases / sizeof cases[0]; ++index) {
    if (strcmp(argv[2], cases[index].name) != 0) continue;
    cases[index].run();
    puts("done");
    return 0;
  }
  return 2;
}
