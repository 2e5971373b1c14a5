// The layer's side of the spool.
#pragma once

#include <string_view>

#include "capture/spool.hpp"

namespace clwhy::capture {

const std::filesystem::path& spool();

// Makes it if no process has. It stays mapped. These all throw if the spool cannot be written.
Tally& tally_at(const std::filesystem::path& path);

// A reader finds all of it or nothing.
void write_file(const std::filesystem::path& path, std::string_view text);
void write_record(const std::filesystem::path& path, const nlohmann::json& record);

std::string read_whole(const std::filesystem::path& path);

// As a file's name.
std::string digest(std::string_view text);

}  // namespace clwhy::capture
