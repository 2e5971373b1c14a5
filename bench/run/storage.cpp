#include "run/storage.hpp"

#include <new>

namespace clwhy {

DeviceStorage::DeviceStorage(const Device& device, std::size_t bytes, bool has_guards)
    : Storage(bytes, has_guards && !device.traits.tracks_accesses ? kGuardBytes : 0),
      queue_(device.queue),
      whole_(device.context, CL_MEM_READ_WRITE, bytes + 2 * guard()) {
  const cl_buffer_region region{guard(), bytes};
  data_ = guard() == 0 ? whole_
                       : whole_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

DeviceStorage::DeviceStorage(const Device& device, const Buffer& buffer)
    : DeviceStorage(device, buffer.bytes(), !buffer.image) {
  if (buffer.image) image_.emplace(device, buffer);
}

void DeviceStorage::write(std::ptrdiff_t offset, std::span<const std::byte> from) {
  const bool reaches_image = image_ && !from.empty();
  if (reaches_image && from.size() < bytes()) image_->copy_to(data_);
  queue_.enqueueWriteBuffer(whole_, CL_TRUE, guard() + offset, from.size(), from.data());
  if (reaches_image) image_->copy_from(data_);
}

void DeviceStorage::read(std::ptrdiff_t offset, std::span<std::byte> to) {
  if (image_) image_->copy_to(data_);
  queue_.enqueueReadBuffer(whole_, CL_TRUE, guard() + offset, to.size(), to.data());
}

cl::Memory DeviceStorage::argument(std::size_t offset) {
  if (image_) return image_->handle();
  if (offset == 0) return data_;
  const cl_buffer_region region{guard() + offset, bytes() - offset};
  if (!tails_.contains(offset))
    tails_[offset] = whole_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  return tails_.at(offset);
}

void DeviceStorage::copy_from(const cl::Buffer& values) const {
  if (image_) return image_->copy_from(values);
  queue_.enqueueCopyBuffer(values, data_, 0, 0, bytes());
  queue_.finish();
}

FirstValues::FirstValues(const Device& device, const Buffer& buffer) {
  const HostStorage values(buffer.bytes());
  buffer.fill(values.data());
  values_ = cl::Buffer(device.context, CL_MEM_COPY_HOST_PTR, buffer.bytes(), values.data().data());
}

HostStorage::HostStorage(std::size_t bytes, std::size_t guard_bytes)
    : Storage(bytes, guard_bytes),
      whole_(static_cast<std::byte*>(operator new (bytes + 2 * guard(), std::align_val_t{kGuardBytes})),
             [](std::byte* memory) { operator delete (memory, std::align_val_t{kGuardBytes}); }) {}

HostStorage::HostStorage(const Device& device, std::size_t bytes) : Storage(bytes, kGuardBytes) {
  const std::size_t size = bytes + 2 * guard();
  const cl::Buffer pinned(device.context, CL_MEM_ALLOC_HOST_PTR, size);
  void* mapped = device.queue.enqueueMapBuffer(pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size);
  whole_.reset(static_cast<std::byte*>(mapped), [queue = device.queue, pinned](std::byte* memory) {
    clEnqueueUnmapMemObject(queue(), pinned(), memory, 0, nullptr, nullptr);  // the C calls do not throw
    clFinish(queue());
  });
}

void HostStorage::write(std::ptrdiff_t offset, std::span<const std::byte> from) {
  copy_bytes(from, data().data() + offset);
}

void HostStorage::read(std::ptrdiff_t offset, std::span<std::byte> to) {
  copy_bytes({data().data() + offset, to.size()}, to.data());
}

}  // namespace clwhy
