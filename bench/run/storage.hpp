// Memory that a variant reads and writes, wherever it lives, with guard bytes on both sides.
#pragma once

#include <memory>
#include <span>

#include "describe/problem.hpp"
#include "run/images.hpp"

namespace clwhy {

// A whole page, so that the data keeps the allocation's alignment.
constexpr std::size_t kGuardBytes = 4096;

class Storage {
 public:
  Storage(std::size_t bytes, std::size_t guard) : bytes_(bytes), guard_(guard) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  virtual ~Storage() = default;

  // Offsets count from the data's first byte; the front guard lies at negative ones.
  virtual void write(std::ptrdiff_t offset, std::span<const std::byte> from) = 0;
  virtual void read(std::ptrdiff_t offset, std::span<std::byte> to) = 0;

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::size_t guard() const { return guard_; }

 private:
  std::size_t bytes_;
  std::size_t guard_;
};

class DeviceStorage : public Storage {
 public:
  DeviceStorage(const Device& device, std::size_t bytes, bool has_guards = true);
  DeviceStorage(const Device& device, const Buffer& buffer);  // an image can have no guards

  void write(std::ptrdiff_t offset, std::span<const std::byte> from) override;
  void read(std::ptrdiff_t offset, std::span<std::byte> to) override;

  [[nodiscard]] const cl::Buffer& buffer() const { return data_; }

  // What a kernel is given: the image, or the buffer from that byte on.
  [[nodiscard]] cl::Memory argument(std::size_t offset);

  void copy_from(const cl::Buffer& values) const;

 private:
  cl::CommandQueue queue_;
  cl::Buffer whole_;
  cl::Buffer data_;
  std::optional<DeviceImage> image_;
  std::map<std::size_t, cl::Buffer> tails_;  // by offset
};

// What a buffer that is updated in place holds before each run, kept on the device.
class FirstValues {
 public:
  FirstValues(const Device& device, const Buffer& buffer);

  void restore(const DeviceStorage& storage) const { storage.copy_from(values_); }

 private:
  cl::Buffer values_;
};

class HostStorage : public Storage {
 public:
  explicit HostStorage(std::size_t bytes, std::size_t guard_bytes = kGuardBytes);
  // Pinned: memory that the driver allocates, and so can transfer without a copy in between.
  HostStorage(const Device& device, std::size_t bytes);

  void write(std::ptrdiff_t offset, std::span<const std::byte> from) override;
  void read(std::ptrdiff_t offset, std::span<std::byte> to) override;

  [[nodiscard]] std::span<std::byte> data() const { return {whole_.get() + guard(), bytes()}; }

 private:
  std::shared_ptr<std::byte> whole_;
};

}  // namespace clwhy
