// Runs a chain of NPP's calls on an image that carries its halo.
#pragma once

#include <nppdefs.h>

#include <list>

#include "baselines/cuda.hpp"
#include "parts/image.hpp"

namespace clwhy::npp {

inline void require_success(NppStatus status) {
  if (status < 0) throw Unsupported(fmt::format("NPP refuses it with status {}", static_cast<int>(status)));
}

inline NppiSize to_npp(Size size) { return {as_int(size.width), as_int(size.height)}; }

// Rows of pixels on the card.
struct Plane {
  std::byte* data;
  Size size;
  std::size_t pitch;  // in pixels
  std::size_t pixel_bytes;

  [[nodiscard]] int row_bytes() const { return as_int(pitch * pixel_bytes); }
  [[nodiscard]] std::byte* at(NppiPoint point) const {
    return data + (point.y * pitch + point.x) * pixel_bytes;
  }
};

// The input carries its halo, so any anchor gives the same result, and NPP's fast paths want the middle.
inline NppiPoint anchor_of(Size mask) { return {as_int(mask.width / 2), as_int(mask.height / 2)}; }

// One call of NPP, which fills `to` from the pixels of `from` that start at `offset`.
struct Pass {
  Plane from;
  NppiPoint offset;
  Plane to;
  NppStreamContext stream;

  template <class In, class Out, class... Parameters>
  void call(NppStatus (*function)(const In*, int, Out*, int, NppiSize, Parameters...), auto... rest) const {
    require_success(function(source<In>(), from.row_bytes(), reinterpret_cast<Out*>(to.data), to.row_bytes(),
                             to_npp(to.size), rest..., stream));
  }

  // A function with "Border" in its name is also told where the source ends.
  template <class In, class Out, class... Parameters>
  void call(NppStatus (*function)(const In*, int, NppiSize, NppiPoint, Out*, int, NppiSize, Parameters...),
            auto... rest) const {
    require_success(function(source<In>(), from.row_bytes(), to_npp(from.size), offset,
                             reinterpret_cast<Out*>(to.data), to.row_bytes(), to_npp(to.size), rest...,
                             stream));
  }

  template <class In>
  [[nodiscard]] const In* source() const {
    return reinterpret_cast<const In*>(from.at(offset));
  }
};

// A step of a way. Each reads what the one before it wrote.
struct NppStep {
  Size mask;
  std::size_t pixel_bytes;  // of what it writes
  std::function<void(const Pass&)> run;
};

// A function that is wrong for the interior alone is given the halo to filter too. The interior is then cut
// out, untimed, for verification.
enum class Region { interior, with_halo };

inline NppStreamContext stream_on(const cudaDeviceProp& card) {
  NppStreamContext context{.nMultiProcessorCount = card.multiProcessorCount,
                           .nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor,
                           .nMaxThreadsPerBlock = card.maxThreadsPerBlock,
                           .nSharedMemPerBlock = card.sharedMemPerBlock,
                           .nCudaDevAttrComputeCapabilityMajor = card.major,
                           .nCudaDevAttrComputeCapabilityMinor = card.minor};
  check(cudaGetDevice(&context.nCudaDeviceId));
  return context;
}

class NppExecution : public CudaExecution {
 public:
  NppExecution(Workspace& workspace, const Image& image, Region region, std::vector<NppStep> steps,
               const NppStreamContext& stream)
      : CudaExecution(workspace, [this](const Arrays& /*arrays*/) { run_steps(); }),
        steps_(std::move(steps)),
        out_{memory("out"), image.size, image.size.width, image.pixel_bytes} {
    Plane from{memory("in"), image.with_halo(), image.pitch(), image.pixel_bytes};
    for (const NppStep& step : steps_) {
      if (region == Region::with_halo) {
        passes_.push_back({from, {0, 0}, temporary(from.size, step.pixel_bytes), stream});
      } else {
        const Size left{from.size.width - step.mask.width + 1, from.size.height - step.mask.height + 1};
        const Plane to = &step == &steps_.back() ? out_ : temporary(left, step.pixel_bytes);
        passes_.push_back({from, anchor_of(step.mask), to, stream});
      }
      from = passes_.back().to;
    }
    if (region == Region::with_halo) interior_ = from.at(anchor_of(image.mask()));
  }

  Storage& storage(const std::string& name) override {
    if (name == "out" && interior_ != nullptr) {
      check(cudaMemcpy2D(out_.data, out_.row_bytes(), interior_, passes_.back().to.row_bytes(),
                         out_.row_bytes(), out_.size.height, cudaMemcpyDeviceToDevice));
    }
    return CudaExecution::storage(name);
  }

 private:
  std::byte* memory(const std::string& name) {
    return dynamic_cast<CudaStorage&>(CudaExecution::storage(name)).data().data();
  }

  Plane temporary(Size size, std::size_t pixel_bytes) {
    const std::size_t pitch = Image{size, {}, pixel_bytes}.pitch();
    const std::size_t bytes = pitch * size.height * pixel_bytes;
    if (bytes > std::numeric_limits<int>::max()) throw Unsupported("NPP takes images of up to 2 GiB");
    std::byte* data = temporaries_.emplace_back(bytes).data().data();
    check(cudaMemset(data, 0xff, bytes));  // so that what NPP leaves unwritten is noticed
    return {data, size, pitch, pixel_bytes};
  }

  void run_steps() const {
    for (std::size_t i = 0; i < steps_.size(); ++i) steps_[i].run(passes_[i]);
  }

  std::vector<NppStep> steps_;
  Plane out_;
  std::list<CudaStorage> temporaries_;
  std::vector<Pass> passes_;
  const std::byte* interior_ = nullptr;
};

// The steps are made once the card is chosen, because they keep weights on it.
using NppSteps = std::function<std::vector<NppStep>(Workspace&)>;

inline Way way(std::string name, const Image& image, const NppSteps& steps,
               Region region = Region::interior) {
  return {std::move(name), [=](Workspace& workspace) {
            const NppStreamContext stream = stream_on(select_same_card(workspace.device()));
            if (image.input_count() > std::numeric_limits<int>::max() / image.pixel_bytes) {
              throw Unsupported("NPP takes images of up to 2 GiB");
            }
            return std::make_unique<NppExecution>(workspace, image, region, steps(workspace), stream);
          }};
}

// Converts to the pointer that NPP takes, and keeps the memory as long as a copy of it lives.
template <class T>
class OnCard {
 public:
  explicit OnCard(std::size_t count) : memory_(std::make_shared<CudaStorage>(count * sizeof(T))) {}
  explicit OnCard(const std::vector<T>& values) : OnCard(values.size()) {
    memory_->write(0, std::as_bytes(std::span(values)));
  }
  operator T*() const { return view_as<T>(memory_->data()).data(); }

 private:
  std::shared_ptr<CudaStorage> memory_;
};

template <class In, class Out, class... Parameters>
std::size_t output_bytes(NppStatus (*)(const In*, int, Out*, Parameters...)) {
  return sizeof(Out);
}
template <class In, class Out, class... Parameters>
std::size_t output_bytes(NppStatus (*)(const In*, int, NppiSize, NppiPoint, Out*, Parameters...)) {
  return sizeof(Out);
}

// `rest` are the function's arguments between the region and the stream.
NppStep step(Size mask, auto* function, auto... rest) {
  return {mask, output_bytes(function), [=](const Pass& pass) { pass.call(function, rest...); }};
}

}  // namespace clwhy::npp
