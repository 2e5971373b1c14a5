// Values that show what a kernel left unwritten, and where it wrote outside a buffer.
#pragma once

#include "run/workspace.hpp"

namespace clwhy {

// Each buffer's guards hold a pattern of their own, by its position among the case's buffers.
void set_guards(Storage& storage, const Buffer& buffer, std::size_t position);

// Throws a Failure that says on which side they changed.
void check_guards(Storage& storage, const Buffer& buffer, std::size_t position);

void poison(Storage& storage, const Buffer& buffer, Workspace& workspace);

// Of an output whose right values are unknown.
std::size_t bytes_still_poisoned(Storage& storage, Workspace& workspace);

}  // namespace clwhy
