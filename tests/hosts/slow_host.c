// Programs whose host is at fault: slow_host DEVICE CASE slow|fixed, where DEVICE is cpu or anything else for
// a GPU. Each prints the milliseconds of its loop.
#include <time.h>

#include "host.h"

static const char* source =
    "kernel void scale(global const float* in, global float* out) {\n"
    "  out[get_global_id(0)] = 0.5f * in[get_global_id(0)]; }\n"
    "kernel void shift(global const float* in, global float* out) {\n"
    "  const int i = get_global_id(0); out[i] = in[i] + 1; }\n"
    "kernel void rotate_left(global const float* in, global float* out) {\n"
    "  out[get_global_id(0)] = in[(get_global_id(0) + 1) % get_global_size(0)]; }\n";

enum { kFrames = 30, kSteps = 3000, kLarge = 1 << 20, kSmall = 256 };

static int is_slow;

static void run(cl_kernel kernel, size_t items) {
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, (size_t[]){64}, 0, NULL, NULL));
}

static cl_mem floats(size_t count) { return zeros(count * sizeof(float)); }

static void builds(void) {
  cl_mem in = floats(kSmall), out = floats(kSmall);
  for (int frame = 0; frame < kFrames / 3; ++frame) {
    if (is_slow) build(source, "");
    run(kernel_on("scale", in, out), kSmall);
    OK(clFinish(queue));
  }
}

static void allocations(void) {
  cl_mem in = floats(16 * kLarge), out = NULL;
  for (int frame = 0; frame < kFrames; ++frame) {
    if (is_slow && out) OK(clReleaseMemObject(out));
    if (is_slow || !out) out = new_buffer(0, 16 * kLarge * sizeof(float), NULL);
    cl_kernel scale = kernel_on("scale", in, out);
    run(scale, 16 * kLarge);
    OK(clReleaseKernel(scale));
    OK(clFinish(queue));
  }
}

// A frame changes one value of the data, or none.
static void move_frames(float* data, int changes) {
  cl_mem in = floats(kLarge), out = floats(kLarge);
  cl_kernel scale = kernel_on("scale", in, out);
  for (int frame = 0; frame < kFrames; ++frame) {
    if (changes) data[12345] = (float)frame;
    OK(clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, kLarge * sizeof(float), data, 0, NULL, NULL));
    run(scale, kLarge);
  }
  OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, kLarge * sizeof(float), data, 0, NULL, NULL));
}

static void uploads(void) {
  move_frames(memset(malloc(kLarge * sizeof(float)), 1, kLarge * sizeof(float)), !is_slow);
}

static void pageable(void) {
  const size_t bytes = kLarge * sizeof(float);
  void* data = is_slow ? malloc(bytes)
                       : clEnqueueMapBuffer(queue, new_buffer(CL_MEM_ALLOC_HOST_PTR, bytes, NULL), CL_TRUE,
                                            CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL);
  move_frames(memset(data, 1, bytes), 1);
}

static void waits(void) {
  cl_mem out = floats(kSmall);
  cl_kernel turn = kernel_on("rotate_left", floats(kSmall), out);
  float first = 0;
  for (int step = 0; step < kSteps; ++step) {
    run(turn, kSmall);
    if (is_slow) OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL));
  }
}

static void small_launches(void) {
  const size_t items = is_slow ? kSmall : 10 * kSteps * kSmall;
  cl_kernel turn = kernel_on("rotate_left", floats(items), floats(items));
  for (int step = 0; step < (is_slow ? 10 * kSteps : 1); ++step) run(turn, items);
}

// The second kernel of the other chain reads a neighbour's element, and cannot be fused.
static void chain(void) {
  cl_mem first = floats(kLarge), second = floats(kLarge), third = floats(kLarge);
  cl_kernel scale = kernel_on("scale", first, second);
  cl_kernel next = kernel_on(is_slow ? "shift" : "rotate_left", second, third);
  for (int frame = 0; frame < 10 * kFrames; ++frame) run(scale, kLarge), run(next, kLarge);
}

static void failed_build(void) {
  const char* broken = "kernel void broken(global int* out) { out[0] = undeclared_name; }";
  cl_program other = clCreateProgramWithSource(context, 1, &broken, NULL, NULL);
  REQUIRE(clBuildProgram(other, 1, &device, "", NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
}

// Exits with 77 where the driver has no command buffers.
static void command_buffer(void) {
  cl_platform_id platform = NULL;
  OK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
#define LOOK_UP(type, name) type (*name)() = clGetExtensionFunctionAddressForPlatform(platform, #name)
  LOOK_UP(void*, clCreateCommandBufferKHR);
  LOOK_UP(cl_int, clFinalizeCommandBufferKHR);
  LOOK_UP(cl_int, clCommandNDRangeKernelKHR);
  LOOK_UP(cl_int, clEnqueueCommandBufferKHR);
  void* commands = clCreateCommandBufferKHR ? clCreateCommandBufferKHR(1, &queue, NULL, NULL) : NULL;
  if (!commands) exit(77);
  OK(clCommandNDRangeKernelKHR(commands, NULL, NULL, kernel_on("scale", floats(kSmall), floats(kSmall)), 1,
                               NULL, (size_t[]){kSmall}, NULL, 0, NULL, NULL, NULL));
  OK(clFinalizeCommandBufferKHR(commands));
  for (int frame = 0; frame < 3; ++frame) {
    OK(clEnqueueCommandBufferKHR(0, NULL, commands, 0, NULL, NULL));
    OK(clFinish(queue));
  }
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

#define CASE(name) \
  { #name, name }
static const struct {
  const char* name;
  void (*run)(void);
} cases[] = {CASE(builds),         CASE(allocations), CASE(uploads),      CASE(pageable),      CASE(waits),
             CASE(small_launches), CASE(chain),       CASE(failed_build), CASE(command_buffer)};

int main(int argc, char** argv) {
  REQUIRE(argc == 4);
  is_slow = strcmp(argv[3], "slow") == 0;
  open_device(argv[1]);
  build(source, "");
  for (size_t index = 0; index < sizeof cases / sizeof cases[0]; ++index) {
    if (strcmp(argv[2], cases[index].name) != 0) continue;
    const double start = milliseconds();
    cases[index].run();
    OK(clFinish(queue));
    printf("loop %.1f ms\n", milliseconds() - start);
    return 0;
  }
  return 2;
}
