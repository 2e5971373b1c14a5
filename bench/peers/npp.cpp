#include "peers/peers.hpp"

#ifdef CLWHY_WITH_NPP
#include <nppi_filtering_functions.h>

#include "peers/cuda.hpp"

namespace clwhy {
namespace {

// From, its bytes a row, to, its bytes a row, and the region.
template <class Pixel>
using Filter = std::function<void(const Pixel*, int, Pixel*, int, NppiSize)>;

NppStreamContext start(const Workspace& workspace, const Image& image) {
  const cudaDeviceProp card = select_same_card(workspace.device());
  if (image.input_count() > std::numeric_limits<int>::max() / image.pixel_bytes) {
    throw Unsupported("NPP takes images of up to 2 GiB");
  }
  NppStreamContext context{.nMultiProcessorCount = card.multiProcessorCount,
                           .nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor,
                           .nMaxThreadsPerBlock = card.maxThreadsPerBlock,
                           .nSharedMemPerBlock = card.sharedMemPerBlock,
                           .nCudaDevAttrComputeCapabilityMajor = card.major,
                           .nCudaDevAttrComputeCapabilityMinor = card.minor};
  check(cudaGetDevice(&context.nCudaDeviceId));
  return context;
}

void require_success(NppStatus status) {
  if (status < 0) throw Unsupported(fmt::format("NPP refuses it with status {}", static_cast<int>(status)));
}

NppiSize to_npp(Size size) { return {as_int(size.width), as_int(size.height)}; }
NppiPoint anchor_of(const Image& image) { return {as_int(image.halo.left), as_int(image.halo.up)}; }
std::size_t first_pixel(const Image& image) { return image.halo.up * image.pitch() + image.halo.left; }

template <class Pixel>
std::unique_ptr<Execution> on_interior(Workspace& workspace, const Image& image,
                                       const Filter<Pixel>& filter) {
  return std::make_unique<CudaExecution>(workspace, [image, filter](const Arrays& arrays) {
    filter(&arrays.get<Pixel>("in")[first_pixel(image)], as_int(image.pitch() * sizeof(Pixel)),
           arrays.get<Pixel>("out").data(), as_int(image.size.width * sizeof(Pixel)), to_npp(image.size));
  });
}

// Up to 5x5, NPP's filter never reads beyond the region that it writes, and repeats the region's edge
// instead. So it is given the halo to filter too, and the interior is cut out, untimed, for verification.
class FilterWithHalo : public CudaExecution {
 public:
  FilterWithHalo(Workspace& workspace, const Image& image, const Filter<float>& filter)
      : CudaExecution(workspace,
                      [this, filter](const Arrays& arrays) {
                        const int row_bytes = as_int(image_.pitch() * sizeof(float));
                        filter(arrays.get<float>("in").data(), row_bytes,
                               view_as<float>(whole_.data()).data(), row_bytes, to_npp(image_.with_halo()));
                      }),
        image_(image),
        whole_(image.input_count() * sizeof(float)) {
    check(cudaMemset(whole_.data().data(), 0xff, whole_.bytes()));
  }

  Storage& storage(const std::string& name) override {
    auto& dense = dynamic_cast<CudaStorage&>(CudaExecution::storage(name));
    if (name != "out") return dense;
    const std::size_t row_bytes = image_.size.width * sizeof(float);
    check(cudaMemcpy2D(dense.data().data(), row_bytes, &view_as<float>(whole_.data())[first_pixel(image_)],
                       image_.pitch() * sizeof(float), row_bytes, image_.size.height,
                       cudaMemcpyDeviceToDevice));
    return dense;
  }

 private:
  Image image_;
  CudaStorage whole_;
};

}  // namespace

Peer npp_convolution(const Image& image) {
  return {[image](Workspace& workspace) -> std::unique_ptr<Execution> {
    const NppStreamContext stream = start(workspace, image);
    // NPP applies its weights in reverse order.
    const auto weights = view_as<float>(workspace.expected(workspace.buffer("weights")));
    const std::vector<float> reversed(weights.rbegin(), weights.rend());
    const auto on_card = std::make_shared<CudaStorage>(weights.size_bytes());
    on_card->write(0, std::as_bytes(std::span(reversed)));
    const Filter<float> filter = [=](auto... region) {
      require_success(nppiFilter_32f_C1R_Ctx(region..., view_as<float>(on_card->data()).data(),
                                             to_npp(image.mask()), anchor_of(image), stream));
    };
    if (image.mask().width <= 5) return std::make_unique<FilterWithHalo>(workspace, image, filter);
    return on_interior(workspace, image, filter);
  }};
}

Peer npp_box_blur(const Image& image) {
  return {[image](Workspace& workspace) {
    const auto calling = [image, stream = start(workspace, image)](auto* box) {
      return [=](auto... region) {
        require_success(box(region..., to_npp(image.mask()), anchor_of(image), stream));
      };
    };
    if (image.pixel_bytes == 1)
      return on_interior<Npp8u>(workspace, image, calling(nppiFilterBox_8u_C1R_Ctx));
    return on_interior<float>(workspace, image, calling(nppiFilterBox_32f_C1R_Ctx));
  }};
}

}  // namespace clwhy
#else
clwhy::Peer clwhy::npp_convolution(const Image& /*image*/) { return built_without("NPP"); }
clwhy::Peer clwhy::npp_box_blur(const Image& /*image*/) { return built_without("NPP"); }
#endif
