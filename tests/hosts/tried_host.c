// A program for --try, whose kernel is compiled into it: tried_host DEVICE OPTIONS STEPS ITEMS/GROUP…
// It takes so many frames at each size, prints a sum of each result, and adds a line to the file "runs".
#include "host.h"

static const char* source =
    "#include \"weight.h\"\n"
    "kernel void advance(global const float* in, global float* out, int count, int frame) {\n"
    "  const int i = get_global_id(0);\n"
    "  out[i] = WEIGHT * in[count - 1 - i] + frame;\n"
    "}\n";

static void simulate(size_t items, size_t group, int frames) {
  float* values = malloc(items * sizeof(float));
  for (size_t i = 0; i < items; ++i) values[i] = (float)(i % 17);
  cl_mem sides[] = {new_buffer(CL_MEM_COPY_HOST_PTR, items * sizeof(float), values),
                    zeros(items * sizeof(float))};
  for (int frame = 0; frame < frames; ++frame) {
    cl_kernel advance = kernel_on("advance", sides[frame % 2], sides[1 - frame % 2]);
    OK(clSetKernelArg(advance, 2, sizeof(int), &(int){(int)items}));
    OK(clSetKernelArg(advance, 3, sizeof(int), &frame));
    OK(clEnqueueNDRangeKernel(queue, advance, 1, NULL, &items, &group, 0, NULL, NULL));
    OK(clReleaseKernel(advance));
  }
  OK(clEnqueueReadBuffer(queue, sides[frames % 2], CL_TRUE, 0, items * sizeof(float), values, 0, NULL, NULL));
  double sum = 0;
  for (size_t i = 0; i < items; ++i) sum += values[i] * (double)(i % 5);
  printf("%zu: %.1f\n", items, sum);
}

int main(int argc, char** argv) {
  REQUIRE(argc > 4);
  fputs("run\n", fopen("runs", "a"));
  open_device(argv[1]);
  build(source, argv[2]);
  for (int index = 4; index < argc; ++index) {
    size_t items = 0, group = 0;
    REQUIRE(sscanf(argv[index], "%zu/%zu", &items, &group) == 2);
    simulate(items, group, atoi(argv[3]));
  }
}
