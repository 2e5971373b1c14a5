// Each library is linked to a module of its own, so that the program starts where the library is missing.
#include "baselines/baselines.hpp"

#include <dlfcn.h>

#include "baselines/library.hpp"
#include "run/execution.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace {

struct Module {
  const char* file;
  const char* library;
};

constexpr Module kClblast{"clwhy-clblast.so", "CLBlast"};
constexpr Module kCublas{"clwhy-cublas.so", "cuBLAS"};
constexpr Module kNpp{"clwhy-npp.so", "NPP"};
constexpr Module kOpenCv{"clwhy-opencv.so", "OpenCV"};
constexpr Module kOpenCvOpenCl{"clwhy-opencv_opencl.so", "OpenCV"};

template <class Job, class Shape>
Peer from(const Module& module, Job Library::*job, const Shape& shape) {
  const std::optional<std::filesystem::path> path = find_module(module.file);
  if (!path) return built_without(module.library);
  if (void* handle = dlopen(path->c_str(), RTLD_NOW))
    return (static_cast<const Library*>(dlsym(handle, "clwhy_library"))->*job)(shape);
  const std::string reason = fmt::format("{} cannot be loaded: {}", module.library, dlerror());
  return {[reason](Workspace&) -> std::unique_ptr<Execution> { throw Unsupported(reason); }};
}

}  // namespace

Peer clblast_transpose(Size size) { return from(kClblast, &Library::transpose, size); }
Peer cublas_transpose(Size size) { return from(kCublas, &Library::transpose, size); }

Peer npp_convolution(const Image& image) { return from(kNpp, &Library::convolution, image); }
Peer npp_box_blur(const Image& image) { return from(kNpp, &Library::box_blur, image); }
Peer npp_truncating_box_blur(const Image& image) { return from(kNpp, &Library::truncating_box_blur, image); }

Peer opencv_transpose(Size size) { return from(kOpenCv, &Library::transpose, size); }
Peer opencv_convolution(const Image& image) { return from(kOpenCv, &Library::convolution, image); }
Peer opencv_box_blur(const Image& image) { return from(kOpenCv, &Library::box_blur, image); }

Peer opencv_opencl_transpose(Size size) { return from(kOpenCvOpenCl, &Library::transpose, size); }
Peer opencv_opencl_convolution(const Image& image) {
  return from(kOpenCvOpenCl, &Library::convolution, image);
}
Peer opencv_opencl_box_blur(const Image& image) { return from(kOpenCvOpenCl, &Library::box_blur, image); }

}  // namespace clwhy
