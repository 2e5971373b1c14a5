// What a trace says about the cost of a kernel's accesses.
#pragma once

#include "diagnose/findings/memory_facts.hpp"
#include "diagnose/why/analysis/effects.hpp"
#include "diagnose/why/subject.hpp"

namespace clwhy::why {

// Sectors, or passes through the banks, or distinct addresses in constant memory; per request, on average.
RequestCost cost_of(const std::vector<Request>& requests, std::size_t bytes, AddressSpace space,
                    const Gauge& gauge);

// A whole struct or vector is moved in words of so many bytes, so that the words which it leaves unused drop
// out. It is 0 for any other access.
std::size_t word_of(const Access& access);
std::size_t grain_of(const Access& access);

// Between the accesses that should be adjacent: those of neighbouring lanes, or on a CPU of consecutive
// iterations.
std::optional<std::size_t> stride_of(const Access& access, const Focus& focus);
bool is_regular(const Access& access, const Focus& focus);

// Those that use only a part of each sector, or on a CPU of each cache line, that they touch.
Accesses wasteful_accesses(const Focus& focus);

RequestCost conflicts_of(const Access& access, const Focus& focus);

// Those of the accesses to a local array that conflict, and how badly.
std::pair<Accesses, fact::Conflict> conflicting(const Accesses& accesses, const Focus& focus);

// The entries of constant memory that the lanes of one warp read at once.
double addresses_read(const Access& access, const Focus& focus);

// Of the loop that has most, per run of it. It is 0 without a trace.
double most_iterations(const Focus& focus);

fact::BufferAccess facts_of(const Access& access);
std::vector<fact::BufferAccess> facts_of(const Accesses& accesses);
Nodes nodes_of(const Accesses& accesses);

}  // namespace clwhy::why
