// Counts the patterns in a program's calls that can cost it time. The findings judge whether they do.
#pragma once

#include "capture/board.hpp"
#include "capture/layer/layer.hpp"

namespace clwhy::capture {

// `key` is the kernel's in the board.
void note_launch(cl_command_queue queue, cl_kernel kernel, std::uint64_t key,
                 const std::vector<std::size_t>& global);

// Any launch or transfer.
void note_command(cl_event event);
bool is_last_command(cl_event event);

// The host has waited for all that it had enqueued.
void note_wait(Wait kind);

void note_allocation(std::size_t bytes);
void note_release();

}  // namespace clwhy::capture
