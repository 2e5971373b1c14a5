#include "capture/layer/spool_files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

namespace clwhy::capture {
namespace fs = std::filesystem;

const fs::path& spool() {
  static const fs::path* const folder = new fs::path(std::getenv(kSpoolVariable));
  return *folder;
}

Tally& tally_at(const fs::path& path) {
  fs::create_directory(path.parent_path());
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  // With its blocks set aside, a full disk cannot turn a store into a signal.
  const bool has_room = file >= 0 && posix_fallocate(file, 0, sizeof(Tally)) == 0;
  void* memory =
      has_room ? mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  if (file >= 0) close(file);
  if (memory == MAP_FAILED) throw std::runtime_error("the capture's folder cannot be written");
  return *static_cast<Tally*>(memory);
}

void write_file(const fs::path& path, std::string_view text) {
  const fs::path draft = spool() / ("draft" + std::to_string(gettid()));
  if (!(std::ofstream(draft, std::ios::binary) << text << std::flush))
    throw std::runtime_error("the capture's folder cannot be written");
  fs::rename(draft, path);
}

void write_record(const fs::path& path, const nlohmann::json& record) {
  std::string bytes;
  nlohmann::json::to_cbor(record, bytes);
  write_file(path, bytes);
}

std::string read_whole(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::string digest(std::string_view text) { return std::to_string(std::hash<std::string_view>{}(text)); }

}  // namespace clwhy::capture
