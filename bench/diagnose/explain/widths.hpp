// Where the model's widths and costs come from: a flag, else a device's file, else the default.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "diagnose/explain/costs.hpp"
#include "diagnose/explain/counts.hpp"

namespace clwhy {

struct Width {
  const char* flag;
  const char* key;  // in a description
  std::size_t Model::*value;
  const char* help;
};

inline constexpr std::array kWidths{
    Width{"warp_width", "simd_width", &Model::warp, "the model's lanes in a warp"},
    Width{"sector_size", "fetch_bytes", &Model::sector, "the model's bytes in a sector of global memory"},
    Width{"bank_count", "bank_count", &Model::banks, "the model's banks of local memory, 4 bytes each"}};

inline const std::set<std::size_t> kPossibleWidths{4, 8, 16, 32, 64, 128};

struct ModelledDevice {
  Model model;
  Costs costs;
};

// Warns of what a given file lacks.
ModelledDevice modelled_device(const std::filesystem::path& path,
                               const std::map<std::string, std::size_t>& model_flags);

}  // namespace clwhy
