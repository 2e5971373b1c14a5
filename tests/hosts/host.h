// What the small C programs for --capture and --try share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(__LINE__))
#define OK(call) REQUIRE((call) == CL_SUCCESS)

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;

static inline void fail(int line) {
  fprintf(stderr, "line %d failed\n", line);
  _exit(9);
}

static inline cl_command_queue new_queue(cl_command_queue_properties properties) {
  cl_command_queue made = clCreateCommandQueue(context, device, properties, NULL);
  REQUIRE(made);
  return made;
}

static inline cl_mem new_buffer(cl_mem_flags flags, size_t bytes, void* host) {
  cl_mem made = clCreateBuffer(context, flags, bytes, host, NULL);
  REQUIRE(made);
  return made;
}

static inline cl_mem zeros(size_t bytes) {
  void* host = calloc(bytes, 1);
  cl_mem made = new_buffer(CL_MEM_COPY_HOST_PTR, bytes, host);
  free(host);
  return made;
}

static inline cl_kernel kernel_on(const char* name, cl_mem first, cl_mem second) {
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &first));
  if (second) OK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &second));
  return kernel;
}

// `kind` is cpu, or anything else for a GPU.
static inline void open_device(const char* kind) {
  cl_platform_id platforms[8];
  cl_uint count = 0;
  OK(clGetPlatformIDs(8, platforms, &count));
  const cl_device_type type = strcmp(kind, "cpu") == 0 ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
  for (cl_uint index = 0; index < count && !device; ++index)
    clGetDeviceIDs(platforms[index], type, 1, &device, NULL);
  REQUIRE(device);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = new_queue(0);
}

static inline void build(const char* text, const char* options) {
  program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
  OK(clBuildProgram(program, 1, &device, options, NULL, NULL));
}
