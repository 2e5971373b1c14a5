// The layer's side of the spool and the board.
#pragma once

#include <span>
#include <string_view>

#include "capture/board.hpp"
#include "capture/spool.hpp"

namespace clwhy::capture {

const std::filesystem::path& spool();

// Throws if it cannot be reached, as after clwhy has ended.
Board& board();

// All that follow throw a reason for the user if they cannot write. What they make is for its owner alone.

// Whether a file of this size stays under the process's limit. To pass the limit would raise SIGXFSZ.
void require_file_size(std::uint64_t bytes);

// It leaves some of the disk for the program.
void require_disk_space(std::uint64_t bytes);

void make_folder(const std::filesystem::path& path);

class NewFile {
 public:
  explicit NewFile(const std::filesystem::path& path);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  void append(std::string_view bytes);

 private:
  int file_;
  std::uint64_t size_ = 0;
};

// A reader finds all of it or nothing.
void write_file(const std::filesystem::path& path, std::string_view text);
void write_record(const std::filesystem::path& path, const nlohmann::json& record);

std::string read_whole(const std::filesystem::path& path);

// As a file's name.
std::string digest(std::string_view text);

template <class Values>
void mix(std::uint64_t& hash, const Values& values) {
  const auto bytes = std::as_bytes(std::span(values));
  hash =
      hash * 31 + std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace clwhy::capture
