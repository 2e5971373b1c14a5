#include "capture/spool_owner.hpp"

#include <fmt/format.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "support/error.hpp"

namespace clwhy::capture {

namespace fs = std::filesystem;

Spool::Spool(const fs::path& folder) : path_(folder / ".spool") {
  std::error_code error;
  made_folder_ = !exists(folder, error);
  if (!made_folder_ && !(is_directory(folder) && fs::is_empty(folder)))
    throw Refusal(fmt::format("--capture={} needs a folder that is new or empty", folder.string()));
  board_id_ = shmget(IPC_PRIVATE, sizeof(Board), IPC_CREAT | SHM_NORESERVE | S_IRUSR | S_IWUSR);
  void* memory = board_id_ < 0 ? nullptr : shmat(board_id_, nullptr, 0);
  if (board_id_ < 0 || reinterpret_cast<std::intptr_t>(memory) == -1) {
    const int cause = errno;
    shmctl(board_id_, IPC_RMID, nullptr);
    throw Refusal(
        fmt::format("--capture cannot get shared memory for its counters: {}", std::strerror(cause)));
  }
  shmctl(board_id_, IPC_RMID, nullptr);  // it then lasts until the last process has let go of it
  board_ = static_cast<Board*>(memory);

  if (made_folder_) create_directories(folder, error);
  if (!error) permissions(folder, fs::perms::owner_all, error);
  if (error)
    throw Refusal(fmt::format("cannot write {} for its owner alone: {}", folder.string(), error.message()));
  file_mask_before_ = umask(S_IRWXG | S_IRWXO);
  for (const char* part : {"takes", "programs", "binaries", "failures"}) {
    if (!create_directories(path_ / part, error))
      throw Refusal(fmt::format("cannot write {}: {}", folder.string(), error.message()));
  }
}

Spool::~Spool() {
  std::error_code kept;
  remove_all(path_, kept);
  if (made_folder_) fs::remove(path_.parent_path(), kept);
  umask(file_mask_before_);
  shmdt(board_);
}

}  // namespace clwhy::capture
