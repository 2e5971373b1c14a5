#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "support/error.hpp"

namespace clwhy {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void refuse(const char* action, const fs::path& path, int code) {
  throw Refusal(fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(code)));
}

// Beside the file that a link leads to, so that the rename keeps the link and stays on one file system.
fs::path draft_of(const fs::path& path) {
  return fmt::format("{}.{}.tmp", fs::weakly_canonical(path).string(), getpid());
}

}  // namespace

std::string read_file(const fs::path& path) {
  if (fs::is_directory(path)) refuse("read", path, EISDIR);
  const std::ifstream file(path, std::ios::binary);
  if (!file) refuse("read", path, errno);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::string read_text(const fs::path& path, std::size_t most_kib) {
  if (is_stream(path)) throw Refusal(path.string() + " is not a regular file");
  if (fs::is_regular_file(path) && fs::file_size(path) > most_kib * 1024) {
    throw Refusal(fmt::format("{} is larger than the limit of {} KiB", path.string(), most_kib));
  }
  const std::string text = read_file(path);
  if (text.find('\0') != std::string::npos) {
    throw Refusal(path.string() + " is binary or UTF-16. Save it as UTF-8");
  }
  const std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

bool is_stream(const fs::path& path) { return fs::is_other(path); }

void require_writable(const fs::path& path) {
  if (fs::is_directory(path)) refuse("write", path, EISDIR);
  if (fs::exists(path) && access(path.c_str(), W_OK) != 0) refuse("write", path, errno);
  if (is_stream(path)) return;
  if (!std::ofstream(draft_of(path))) refuse("write", path, errno);
  fs::remove(draft_of(path));
}

void replace_file(const fs::path& path, std::string_view text) {
  const fs::path written = is_stream(path) ? path : draft_of(path);
  std::ofstream file(written, std::ios::binary);
  file << text;
  file.close();
  const int code = errno;
  if (!file) {
    if (written != path) fs::remove(written);
    refuse("write", path, code);
  }
  if (written == path) return;
  if (fs::exists(path)) fs::permissions(written, fs::status(path).permissions());
  fs::rename(written, fs::weakly_canonical(path));
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code unreachable;
  if (fs::equivalent(one, other, unreachable)) return true;
  const fs::path place = fs::weakly_canonical(fs::absolute(one), unreachable);
  return !unreachable && place == fs::weakly_canonical(fs::absolute(other), unreachable);
}

FileLock::FileLock(const fs::path& path)
    : folder_(open(fs::weakly_canonical(fs::absolute(path)).parent_path().c_str(), O_RDONLY | O_CLOEXEC)) {
  if (folder_ < 0) refuse("lock", path, errno);
  flock(folder_, LOCK_EX);  // a file system without locks still takes the write
}

FileLock::~FileLock() { close(folder_); }

std::optional<fs::path> find_module(const std::string& name) {
  const fs::path beside = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& folder : {beside, beside / MODULE_FOLDER}) {
    if (fs::exists(folder / name)) return folder / name;
  }
  return std::nullopt;
}

fs::path user_folder(const char* variable, const char* fallback) {
  const char* base = std::getenv(variable);
  if (base != nullptr && *base != '\0') return fs::path(base) / "clwhy";
  const char* home = std::getenv("HOME");
  return fs::path(home != nullptr ? home : ".") / fallback / "clwhy";
}

}  // namespace clwhy
