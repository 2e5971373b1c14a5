// The counters of a capture, in memory that clwhy shares with all of the program's processes. They are right
// however a process ends. The memory is System V's, which neither a full disk nor a file-size limit affects.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>

#include "capture/timeline.hpp"

namespace clwhy::capture {

using Counter = std::atomic<std::uint64_t>;

// Cut to fit.
template <std::size_t kRoom = 256>
class SharedText {
 public:
  void set(std::string_view text) { letters_[text.copy(letters_.data(), letters_.size() - 1)] = '\0'; }
  [[nodiscard]] std::string get() const { return letters_.data(); }

 private:
  std::array<char, kRoom> letters_;
};

struct Tally {
  static constexpr int kBinsPerOctave = 64;

  Counter calls;
  Counter timed_calls;
  Counter nanoseconds;
  std::array<std::atomic<std::uint32_t>, 44 * kBinsPerOctave> bins;  // calls by the logarithm of their time

  void add_time(std::uint64_t time) {
    ++timed_calls;
    nanoseconds += time;
    const auto bin = static_cast<std::size_t>(std::log2(static_cast<double>(time) + 1) * kBinsPerOctave);
    ++bins[std::min(bin, bins.size() - 1)];
  }
};

struct KernelTally {
  SharedText<> name;
  Counter most_items;  // of a launch that has a shape of its own
  Tally tally;
};

// The launches of a kernel that have one program and one size. They are numbered from 1.
struct Shape {
  struct Octave {
    Counter calls;
    Counter nanoseconds;
  };

  // A first launch can take this much longer than the others without doing more work.
  static constexpr std::uint64_t kColdNanoseconds = 10'000'000;
  static constexpr std::uint64_t kMuchShorter = 3;

  Counter kernel;       // its key
  SharedText<> reason;  // why a launch was not saved
  Counter launches;
  Counter timed_launches;
  Counter nanoseconds;
  std::array<Octave, 44> octaves;

  // Half of the time goes to launches that take at least about this long.
  Counter typical_nanoseconds;
  Counter last_working;
  Counter working_gap;  // between the last two launches that did the work

  // The state of layer/schedule.cpp.
  Counter next_period;
  Counter period;  // the launch that began it
  Counter takes_in_flight;
  Counter search_cost;
  Counter kept_period;
  Counter kept_nanoseconds;

  static std::uint64_t warm_time(std::uint64_t launch, std::uint64_t time) {
    return launch > 1 ? time : time - std::min(time, kColdNanoseconds);
  }

  // Whether a launch of this time is one of those that the time goes to, and not one that returns early.
  [[nodiscard]] bool is_working(std::uint64_t time) const {
    return kMuchShorter * time >= typical_nanoseconds;
  }

  void add_time(std::uint64_t launch, std::uint64_t time) {
    ++timed_launches;
    nanoseconds += time;
    const std::uint64_t warm = warm_time(launch, time);
    Octave& own = octaves[std::min<std::size_t>(std::bit_width(warm), octaves.size() - 1)];
    ++own.calls;
    own.nanoseconds += warm;
    std::uint64_t total = 0;
    for (const Octave& octave : octaves) total += octave.nanoseconds;
    const Octave* middle = octaves.data();
    for (std::uint64_t seen = 0; middle != &octaves.back() && 2 * (seen += middle->nanoseconds) < total;)
      ++middle;
    typical_nanoseconds = middle->nanoseconds / std::max<std::uint64_t>(middle->calls, 1);
    if (is_working(warm) && launch > last_working) working_gap = launch - last_working.exchange(launch);
  }
};

// A hash table without locks, since a process can die at any point. No key is zero.
template <class Entry, std::size_t kSize>
class SharedTable {
 public:
  // Adds the key if it is new. Null if the table is full.
  Entry* at(std::uint64_t key) {
    for (std::size_t step = 0; step < kSize; ++step) {
      const std::size_t slot = (key / 2 + step) % kSize;
      std::uint64_t found = 0;
      if (keys_[slot].compare_exchange_strong(found, key) || found == key) return &entries_[slot];
    }
    return nullptr;
  }

  // Null if it is new.
  Entry* find(std::uint64_t key) {
    for (std::size_t step = 0; step < kSize; ++step) {
      const std::size_t slot = (key / 2 + step) % kSize;
      if (keys_[slot] == key) return &entries_[slot];
      if (keys_[slot] == 0) break;
    }
    return nullptr;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t slot = 0; slot < kSize; ++slot) {
      if (const std::uint64_t key = keys_[slot]) visit(key, entries_[slot]);
    }
  }

 private:
  std::array<Counter, kSize> keys_;
  std::array<Entry, kSize> entries_;
};

enum class Route : std::uint8_t {
  upload_pageable,
  upload_pinned,
  download_pageable,
  download_pinned,
  creation,  // CL_MEM_COPY_HOST_PTR, timed on the host
  map,
  on_device,  // copies and fills
  count
};

enum class Wait : std::uint8_t { finish, events, read, write, map, count };

struct Amount {
  Counter calls;
  Counter bytes;
  Counter nanoseconds;
};

// The builds of one source, in one process.
struct SourceTally {
  SharedText<64> kernel;  // the first that it has
  Counter builds;
  Counter repeats;  // with options that it has had before
  Counter repeat_nanoseconds;
  Counter variant_nanoseconds;  // of the others, but for the first
};

// One kernel is launched straight after another, over the same work-items and with a buffer in common.
struct Link {
  Counter first;  // their keys
  Counter second;
  Counter count;
};

// A function that the program has looked up, and calls past the loader.
struct ExtensionTally {
  SharedText<64> name;
  Counter is_watched;  // or else its calls cannot be counted
  Counter calls;
};

struct TraceEvent {
  std::uint64_t begin;
  std::uint64_t end;
  std::uint64_t lane;    // a thread, or a queue
  std::uint64_t kernel;  // its key, if it is a launch
  std::uint64_t bytes;
  std::int32_t process;
  Activity activity;
  bool is_on_device;
  SharedText<42> name;
};

// The launches of a kernel that --try has a replacement for.
struct TrialTally {
  Tally tally;  // of all from the captured source
  Counter replaced;
  Counter unfit;
  Counter other_source;
  SharedText<> unfit_reason;

  Counter sizes;  // that are verified
  Counter sets;
  Counter past_limits;  // launches of any others
  Counter checked;
  Counter mismatches;
  Counter sets_checked;
  Counter last_checked;
  SharedText<> unchecked_reason;
};

// The launches of a kernel, of one of its sizes, or of one set of sizes and scalars.
struct CheckedSeries {
  Counter launches;
  Counter next_check;
  Counter checked;
};

// It starts as zeros, and only the pages in use take memory.
struct Board {
  static constexpr std::size_t kMostTraceEvents = 200'000;
  static constexpr std::size_t kMostReplacements = 64;

  Counter loaded_at;  // when a loader first loaded the layer, in nanoseconds of the steady clock
  Counter saved_bytes;
  Counter saving_cost;
  SharedText<> source_reason;  // why the source of a program could not be saved
  Tally transfers;
  Tally builds;
  KernelTally other_kernels;  // past the table's room
  SharedTable<KernelTally, 8192> kernels;
  SharedTable<Shape, 16384> shapes;

  // These times count from loaded_at.
  Timeline timeline;
  Counter last_call;
  Counter last_command;  // enqueued, or memory object made
  Counter kernel_marks;  // what the timeline was given for kernels, with overlaps counted again
  Counter first_round_trip;
  Counter last_round_trip;

  SharedText<> device;  // of the first launch
  Counter queues;
  Counter profiled_queues;  // by the program's own wish
  Counter commands_with_event;
  Counter failed_builds;
  std::array<Amount, static_cast<std::size_t>(Route::count)> routes;
  Amount repeated_uploads;
  Amount allocations;
  Amount reallocations;  // those that follow a release
  // Calls that wait for the last launch.
  std::array<Counter, static_cast<std::size_t>(Wait::count)> round_trips;
  SharedTable<SourceTally, 1024> sources;
  SharedTable<Link, 1024> links;
  SharedTable<ExtensionTally, 64> extensions;

  Counter is_traced;
  Counter trace_events;  // also those past the room
  std::array<TraceEvent, kMostTraceEvents> trace;

  Counter replacement_build_nanoseconds;
  std::array<TrialTally, kMostReplacements> trials;
  SharedTable<CheckedSeries, 16384> series;

  [[nodiscard]] std::map<std::uint64_t, std::string> kernel_names() const {
    std::map<std::uint64_t, std::string> names;
    kernels.for_each([&](std::uint64_t key, const KernelTally& kernel) { names[key] = kernel.name.get(); });
    return names;
  }
};

}  // namespace clwhy::capture
