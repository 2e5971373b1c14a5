// OpenCV's OpenCL kernels, run in our context on our buffers.

#include <cstdlib>
#include <opencv2/core/bufferpool.hpp>
#include <opencv2/core/ocl.hpp>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgproc.hpp>

#include "baselines/library.hpp"
#include "baselines/opencv.hpp"
#include "run/execution.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

// OpenCV takes these only from the environment, which is safe to change only before threads start. Without
// them it keeps program binaries in the user's home, and its kernels' warnings reach stderr. A folder that
// cannot exist turns the cache off; OpenCV 4.6 takes the documented "disabled" for a folder's name.
[[maybe_unused]] const bool kIsConfigured = setenv("OPENCV_OPENCL_CACHE_DIR", "/dev/null/none", 0) == 0 &&
                                            setenv("OPENCV_OPENCL_BUILD_EXTRA_OPTIONS", "-w", 0) == 0;

// Where OpenCV has no kernel for a job, or the kernel does not build, it silently does the job on the host.
// It reaches a matrix's bytes only through the matrix's allocator, and this one refuses. So a call that
// returns the right result ran on the device, with no transfer.
class DeviceOnly : public cv::MatAllocator {
 public:
  using Sides = const std::size_t*;

  void map(cv::UMatData*, cv::AccessFlag) const override { refuse(); }
  void download(cv::UMatData*, void*, int, Sides, Sides, Sides, Sides) const override { refuse(); }
  void upload(cv::UMatData*, const void*, int, Sides, Sides, Sides, Sides) const override { refuse(); }
  cv::UMatData* allocate(int, const int*, int, void*, std::size_t*, cv::AccessFlag,
                         cv::UMatUsageFlags) const override {
    refuse();
  }
  bool allocate(cv::UMatData*, cv::AccessFlag, cv::UMatUsageFlags) const override { refuse(); }

  void deallocate(cv::UMatData* data) const override {
    clReleaseMemObject(static_cast<cl_mem>(data->handle));
    delete data;
  }

 private:
  [[noreturn]] static void refuse() {
    throw Unsupported("OpenCV has no OpenCL kernel that runs it here, and would fall back to the host");
  }
};

cv::UMat device_matrix(const DeviceStorage& storage, Size size, int type) {
  static const auto* const device_only = new DeviceOnly;  // the driver's callbacks may outlive main
  cv::UMat matrix;
  cv::ocl::convertFromBuffer(storage.buffer()(), size.width * CV_ELEM_SIZE(type), as_int(size.height),
                             as_int(size.width), type, matrix);
  matrix.u->currAllocator = device_only;
  return matrix;
}

// Unlike the overload of `create` that takes handles, `fromHandle` leaves us our references.
cv::ocl::OpenCLExecutionContext bind_opencv_to(const Device& device) {
  if (device.info.is_simulator)
    throw Unsupported("OpenCV opens the OpenCL loader itself, past the simulator");
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  if (!cv::ocl::haveOpenCL()) throw Unsupported("OpenCV finds no OpenCL, or was built without it");
  const cv::ocl::Context ours = cv::ocl::Context::fromHandle(device.context());
  auto context = cv::ocl::OpenCLExecutionContext::create(ours, ours.device(0));
  context.bind();
  // Except on Intel's devices, OpenCV would otherwise allocate its temporaries anew in every call.
  cv::ocl::getOpenCLAllocator()->getBufferPoolController()->setMaxReservedSize(device.info.global_bytes);
  return context;
}

struct Layout {
  Size in;
  Size out;
  int type = CV_32F;
};

using Call = std::function<void(const cv::UMat& in, cv::UMat& out)>;

// OpenCV makes a queue of its own and hands out no events, so the host's clock times it.
class UMatExecution : public Execution {
 public:
  UMatExecution(Workspace& workspace, const Layout& layout, Call call)
      : workspace_(workspace),
        context_(bind_opencv_to(workspace.device())),
        in_(device_matrix(workspace.on_device("in"), layout.in, layout.type)),
        out_(device_matrix(workspace.on_device("out"), layout.out, layout.type)),
        call_(std::move(call)) {}

  // OpenCV's context stays bound to the thread, and would keep the temporaries.
  ~UMatExecution() override {
    context_.bind();
    context_.getQueue().finish();
    cv::ocl::getOpenCLAllocator()->getBufferPoolController()->freeAllReservedBuffers();
  }

  double run(std::size_t count) override {
    workspace_.device().queue.finish();
    context_.bind();
    try {
      for (std::size_t i = 0; i < count; ++i) call_(in_, out_);
    } catch (const cv::Exception& error) {
      throw Unsupported("OpenCV refuses it: " + error.err);
    }
    cl::CommandQueue(static_cast<cl_command_queue>(context_.getQueue().ptr()), true).finish();
    return 0;
  }

  Storage& storage(const std::string& name) override { return workspace_.on_device(name); }

 private:
  Workspace& workspace_;
  cv::ocl::OpenCLExecutionContext context_;
  cv::UMat in_;
  cv::UMat out_;
  Call call_;
};

std::unique_ptr<Execution> start(Workspace& workspace, const Layout& layout, Call call) {
  if (layout.in.count() * CV_ELEM_SIZE(layout.type) > std::numeric_limits<int>::max()) {
    throw Unsupported("OpenCV's OpenCL kernels take images of up to 2 GiB");
  }
  return std::make_unique<UMatExecution>(workspace, layout, std::move(call));
}

// A filter is given the interior, and reads the halo from around it.
std::unique_ptr<Execution> start_filter(Workspace& workspace, const Image& image, const Call& filter) {
  const cv::Rect interior(anchor_of(image), to_opencv(image.size));
  return start(workspace, {padded(image), image.size, type_of(image)},
               [=](const cv::UMat& in, cv::UMat& out) { filter(in(interior), out); });
}

// On a CPU these kernels take up to a minute per run at the default sizes, and cannot beat OpenCV's host code
// on the same cores. Each limit is a few seconds of PoCL on two cores.
constexpr std::size_t kMostTapsOnCpu = std::size_t{1} << 30;
constexpr std::size_t kMostTapsOfFastestWay = 4 * kMostTapsOnCpu;  // so that no slower way is left alone

void skip_if_slow(const Workspace& workspace, std::size_t taps, std::size_t most_on_cpu = kMostTapsOnCpu) {
  if (workspace.device().info.is_cpu && taps > most_on_cpu)
    throw Unsupported("at this size it takes many seconds on a CPU, where OpenCV's host code is faster");
}

Way by_filter(const Image& image, const std::function<cv::Mat(Workspace&)>& weights_for) {
  return {"filter2D", [=](Workspace& workspace) {
            skip_if_slow(workspace, image.size.count() * image.mask().count());
            const cv::Mat weights =
                weights_for(workspace);  // on the host: filter2D compiles them into its kernel
            return start_filter(workspace, image, [=](const cv::UMat& in, cv::UMat& out) {
              cv::filter2D(in, out, -1, weights, anchor_of(image));
            });
          }};
}

Way by_correlation(const Image& image) {
  return {"matchTemplate", [image](Workspace& workspace) {
            skip_if_slow(workspace, image.size.count() * image.mask().count(), kMostTapsOfFastestWay);
            bind_opencv_to(workspace.device());
            const cv::UMat weights = device_matrix(workspace.on_device("weights"), image.mask(), CV_32F);
            const cv::Rect with_halo({}, to_opencv(image.with_halo()));
            return start(workspace, {padded(image), image.size}, [=](const cv::UMat& in, cv::UMat& out) {
              cv::matchTemplate(in(with_halo), weights, out, cv::TM_CCORR);
            });
          }};
}

Peer opencv_opencl_transpose(Size size) {
  const auto transpose = [size](Workspace& workspace) {
    return start(workspace, {size, {size.height, size.width}},
                 [](const cv::UMat& in, cv::UMat& out) { cv::transpose(in, out); });
  };
  return fastest_of({{"transpose", transpose}});
}

Peer opencv_opencl_convolution(const Image& image) {
  std::vector ways{by_filter(image, [image](Workspace& workspace) {
    return cv::Mat(to_opencv(image.mask()), CV_32F, workspace.expected(workspace.buffer("weights")).data());
  })};
  // Beyond 17x17, matchTemplate changes to a DFT of many small blocks, which is far slower than filter2D.
  if (image.mask().width <= 17) ways.push_back(by_correlation(image));
  return fastest_of(ways);
}

Peer opencv_opencl_box_blur(const Image& image) {
  const Size box = image.mask();
  const auto blur = [=](Workspace& workspace) {
    skip_if_slow(workspace, image.size.count() * box.width);  // its sums slide only down the columns
    return start_filter(workspace, image, [=](const cv::UMat& in, cv::UMat& out) {
      cv::blur(in, out, to_opencv(box), anchor_of(image));
    });
  };
  const auto separable = [=](Workspace& workspace) {
    skip_if_slow(workspace, image.size.count() * box.width, kMostTapsOfFastestWay);
    const cv::Mat across = equal_weights({box.width, 1});
    const cv::Mat down = equal_weights({1, box.height});
    return start_filter(workspace, image, [=](const cv::UMat& in, cv::UMat& out) {
      cv::sepFilter2D(in, out, -1, across, down, anchor_of(image));
    });
  };
  std::vector<Way> ways{{"blur", blur}, {"sepFilter2D", separable}};
  if (box.count() <= kMostTapsForBox)
    ways.push_back(by_filter(image, [box](Workspace&) { return equal_weights(box); }));
  return fastest_of(ways);
}

}  // namespace

const Library clwhy_library{.transpose = opencv_opencl_transpose,
                            .convolution = opencv_opencl_convolution,
                            .box_blur = opencv_opencl_box_blur};

}  // namespace clwhy
