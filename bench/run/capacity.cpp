#include "run/capacity.hpp"

#include <unistd.h>

#include <fstream>
#include <set>

#include "run/storage.hpp"

namespace clwhy {
namespace {

double host_bytes() {
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
  double container_limit = 0;  // the file holds "max" where there is none
  std::ifstream("/sys/fs/cgroup/memory.max") >> container_limit;
  return container_limit > 0 ? std::min(installed, container_limit) : installed;
}

std::string shortfall(double needed, const std::string& what, double available, const char* limit) {
  return fmt::format("it needs {:.0f} MiB {}, and {} {:.0f} MiB", needed / kMiB, what, limit,
                     available / kMiB);
}

}  // namespace

std::optional<std::string> lack_of_memory(const std::vector<const Case*>& cases, const DeviceInfo& device) {
  double on_host = 0;
  double on_device = 0;
  std::set<const Problem*> counted;
  for (const Case* variant : cases) {
    const double bytes = total_bytes(variant->problem->buffers);
    const bool is_new = counted.insert(variant->problem.get()).second;
    if (is_new) on_host += bytes;  // the inputs and the reference
    if (variant->peer.on_host || !variant->uploads.empty() || !variant->downloads.empty()) on_host += bytes;
    if (variant->peer.on_host) continue;
    if (is_new || variant->peer.start) on_device += bytes;
    on_device += total_bytes(variant->scratch);
    for (const Buffer& buffer : all_buffers(*variant->problem, *variant)) {
      if (buffer.image && (is_new || buffer.role == Role::scratch))
        on_device += total_bytes({buffer});  // its pixels as a buffer
    }
    for (const Buffer& buffer : variant->problem->buffers) {
      if (is_new && buffer.is_in_place()) on_device += total_bytes({buffer});  // its first values
    }
    for (const Buffer& buffer : variant->scratch) {
      if (buffer.is_in_place()) on_device += total_bytes({buffer});
    }
    for (const std::vector<Buffer>* buffers : {&variant->problem->buffers, &variant->scratch}) {
      for (const Buffer& buffer : *buffers) {
        const double needed = total_bytes({buffer}) + 2 * kGuardBytes;
        const auto largest = static_cast<double>(device.largest_buffer);
        if (needed <= largest) continue;
        return shortfall(needed, "of device memory in one buffer with its guard bytes", largest,
                         "the device allows");
      }
    }
  }
  const auto device_bytes = static_cast<double>(device.global_bytes);
  if (on_device > device_bytes)
    return shortfall(on_device, "of device memory", device_bytes, "the device has");
  if (device.shares_host_memory) on_host += on_device;
  if (on_host > host_bytes()) return shortfall(on_host, "of host memory", host_bytes(), "the host has");
  return std::nullopt;
}

}  // namespace clwhy
