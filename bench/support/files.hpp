#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace clwhy {

std::string read_file(const std::filesystem::path& path);

// A file that a person wrote, without its byte order mark. Refuses one that is larger, or not UTF-8 or alike.
std::string read_text(const std::filesystem::path& path, std::size_t most_kib);

// Refuses a path that replace_file could not write, and leaves what is there untouched.
void require_writable(const std::filesystem::path& path);

// A device or a pipe, which can be written to but not replaced.
bool is_stream(const std::filesystem::path& path);

// A reader, or a crash, finds the old text or the new, never a part.
void replace_file(const std::filesystem::path& path, std::string_view text);

// Whether writing to one would change the other, by any name or link.
bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

// Makes other processes that lock the same file wait. It locks the folder, since the file gets replaced.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int folder_;
};

// One of clwhy's shared objects: beside the program in a build folder, or where it is installed.
std::optional<std::filesystem::path> find_module(const std::string& name);

// clwhy's folder below the XDG base directory that `variable` names, or else below ~/`fallback`.
std::filesystem::path user_folder(const char* variable, const char* fallback);

}  // namespace clwhy
