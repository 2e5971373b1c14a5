#include "capture/layer/spool_files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sstream>

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kDiskLeftFree = 256 << 20;

[[noreturn]] void fail_to_write() {
  if (errno == ENOSPC) throw std::runtime_error("the disk is full");
  throw std::runtime_error("it could not be saved: " + std::generic_category().message(errno));
}

Board* attach_board() {
  const char* text = std::getenv(kBoardVariable);
  const int id = text != nullptr ? std::stoi(text) : -1;
  shmid_ds facts{};
  const bool is_board = shmctl(id, IPC_STAT, &facts) == 0 && facts.shm_segsz == sizeof(Board);
  void* memory = is_board ? shmat(id, nullptr, 0) : nullptr;
  if (!is_board || reinterpret_cast<std::intptr_t>(memory) == -1)
    throw std::runtime_error("no capture is running");
  return static_cast<Board*>(memory);
}

}  // namespace

const fs::path& spool() {
  static const fs::path* const folder = new fs::path(std::getenv(kSpoolVariable));
  return *folder;
}

Board& board() {
  static Board* const attached = attach_board();
  return *attached;
}

void require_file_size(std::uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (bytes > limit.rlim_cur) {
    throw std::runtime_error("it needs a file of " + std::to_string(bytes) +
                             " bytes, and the file-size limit (ulimit -f) is " +
                             std::to_string(limit.rlim_cur) + " bytes");
  }
}

void require_disk_space(std::uint64_t bytes) {
  const std::uint64_t available = fs::space(spool()).available;
  if (available < bytes + std::min(available / 2, kDiskLeftFree))
    throw std::runtime_error("the disk is full, or has too little space left for its data");
}

// Here and below, the mode is set again since the program's umask may have cut it.
void make_folder(const fs::path& path) {
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) fail_to_write();
  chmod(path.c_str(), S_IRWXU);
}

NewFile::NewFile(const fs::path& path)
    : file_(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (file_ < 0) fail_to_write();
  fchmod(file_, S_IRUSR | S_IWUSR);
}

NewFile::~NewFile() { close(file_); }

void NewFile::append(std::string_view bytes) {
  require_file_size(size_ += bytes.size());
  while (!bytes.empty()) {
    const ssize_t written = write(file_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write();
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void write_file(const fs::path& path, std::string_view text) {
  const fs::path draft = spool() / ("draft" + std::to_string(gettid()));
  NewFile{draft}.append(text);
  if (rename(draft.c_str(), path.c_str()) != 0) fail_to_write();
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
