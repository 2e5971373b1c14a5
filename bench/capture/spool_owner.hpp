// Makes the spool and the board for one capture, and removes them afterwards.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "capture/board.hpp"

namespace clwhy::capture {

// While it lives, the folder and all that clwhy writes are for their owner alone.
class Spool {
 public:
  // Refuses a folder that is neither new nor empty.
  explicit Spool(const std::filesystem::path& folder);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;

  // A folder that is empty without the spool goes too, if this run made it.
  ~Spool();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const Board& board() const { return *board_; }
  [[nodiscard]] int board_id() const { return board_id_; }

  void ask_for_trace() { board_->is_traced = 1; }

 private:
  std::filesystem::path path_;
  bool made_folder_ = false;
  mode_t file_mask_before_ = 0;
  int board_id_ = -1;
  Board* board_ = nullptr;
};

}  // namespace clwhy::capture
