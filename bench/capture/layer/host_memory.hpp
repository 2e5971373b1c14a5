// The host's side of transfers: whether the memory is pinned, and whether it holds what was uploaded before.
#pragma once

#include "capture/layer/layer.hpp"

namespace clwhy::capture {

void note_mapping(cl_mem memory, const void* start, std::size_t bytes);
void forget_mapping(const void* start);
void forget_mappings_of(cl_mem memory);

// It lies in the mapping of memory that the driver has allocated.
bool is_pinned(const void* data);

// Returns whether the same bytes have been uploaded before, and then counts them.
bool note_upload(const void* data, std::size_t bytes);

}  // namespace clwhy::capture
