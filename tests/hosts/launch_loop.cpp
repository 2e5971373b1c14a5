// What --capture costs a program: launch_loop DEVICE TURNS prints the microseconds per launch of a kernel of
// so many turns, first waiting for each, then for all at once. Run it with and without --capture.
#include <iostream>

#include "run/device.hpp"
#include "support/stopwatch.hpp"

int main(int argc, char** argv) {
  constexpr int kLaunches = 5000;
  constexpr std::size_t kItems = 256;
  if (argc != 3) return 2;
  const cl::Device device = clwhy::find_device(argv[1]).handle;
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  const cl::Program program(context, R"(kernel void spin(global uint* out, int turns) {
    uint value = get_global_id(0);
    for (int turn = 0; turn < turns; ++turn) value = value * value + turn;
    out[get_global_id(0)] = value;
  })",
                            true);
  cl::Kernel kernel(program, "spin");
  const cl::Buffer out(context, CL_MEM_WRITE_ONLY, kItems * sizeof(cl_uint));
  const auto microseconds = [&](int launches, bool waits_for_each) {
    const clwhy::Stopwatch spent;
    for (int launch = 0; launch < launches; ++launch) {
      kernel.setArg(0, out);
      kernel.setArg(1, std::stoi(argv[2]));
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, kItems, kItems);
      if (waits_for_each) queue.finish();
    }
    queue.finish();
    return 1e6 * spent.seconds() / launches;
  };
  microseconds(100, true);  // compiles
  std::cout << microseconds(kLaunches, true) << " " << microseconds(kLaunches, false) << "\n";
}
