#include "experiment/data_files.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include "experiment/npy_header.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

namespace fs = std::filesystem;

NpyHeader header_of(const DataFile& file) {
  try {
    std::ifstream stream(file.path, std::ios::binary);
    return read_npy_header(stream);
  } catch (const std::ios::failure&) {
    file.place.refuse(file.path.filename().string() + " is cut short, or cannot be read");
  } catch (const std::invalid_argument& error) {
    file.place.refuse(
        fmt::format("{} is not a .npy file of plain numbers ({}). Write a record array raw, with tofile",
                    file.path.filename().string(), error.what()));
  }
}

std::vector<std::byte> in_row_major(const std::vector<std::byte>& values, const NpyHeader& header) {
  std::vector<std::byte> rows(values.size());
  const std::size_t item = header.lanes * size_of(header.type);
  for (std::size_t from = 0; from < values.size() / item; ++from) {
    std::size_t to = 0;
    for (std::size_t rest = from; const std::size_t side : header.shape)
      to = to * side + std::exchange(rest, rest / side) % side;
    std::copy_n(&values[from * item], item, &rows[to * item]);
  }
  return rows;
}

void read_at(const fs::path& path, std::size_t start, std::span<std::byte> to) {
  if (!std::ifstream(path, std::ios::binary)
           .seekg(start)
           .read(reinterpret_cast<char*>(to.data()), std::ssize(to)))
    throw Failure("cannot read " + path.filename().string());
}

void read_npy(const DataFile& file, const NpyHeader& header, const Element& type, std::span<std::byte> to) {
  const std::size_t step = size_of(header.type);
  std::vector<std::byte> values(static_cast<std::size_t>(header.count()) * step);
  read_at(file.path, header.start, values);
  for (std::size_t at = 0; header.is_byte_swapped && at < values.size(); at += step)
    std::ranges::reverse(std::span(values).subspan(at, step));
  if (header.is_column_major) values = in_row_major(values, header);
  if (const std::optional<double> misfit = convert_all(values, header.type, to, type)) {
    throw Failure(fmt::format("{}: {} holds {}, which is no {}", file.place.brief(),
                              file.path.filename().string(), number_text(*misfit), name_of(type)));
  }
}

Fill from_npy(const DataFile& file, const Buffer& buffer, bool may_be_longer) {
  const NpyHeader header = header_of(file);
  const std::string name = file.path.filename().string();
  if (static_cast<double>(fs::file_size(file.path) - header.start) <
      header.count() * static_cast<double>(size_of(header.type)))
    file.place.refuse(
        fmt::format("{} is cut short: it lacks some of its {:.0f} values", name, header.count()));
  const auto count = static_cast<std::size_t>(header.count());
  if (count < buffer.count || (count > buffer.count && !may_be_longer)) {
    file.place.refuse(fmt::format("{} has {} values, in the shape ({}), and {} needs {}", name, count,
                                  fmt::join(header.shape, ", "), buffer.name, buffer.count));
  }
  return [file, header, type = buffer.element](std::span<std::byte> to) { read_npy(file, header, type, to); };
}

}  // namespace

Fill from_file(const DataFile& file, const Buffer& buffer, bool may_be_longer) {
  const fs::path extension = file.path.extension();
  if (extension == ".npy" || extension == ".NPY") return from_npy(file, buffer, may_be_longer);
  if (extension == ".npz")
    file.place.refuse("an .npz file is an archive. Save the one array with numpy.save");
  const std::size_t bytes = fs::file_size(file.path);
  if (bytes < buffer.bytes() || (bytes > buffer.bytes() && !may_be_longer)) {
    file.place.refuse(fmt::format("{} has {} bytes, and {} needs {}: {} raw values of type {}",
                                  file.path.filename().string(), bytes, buffer.name, buffer.bytes(),
                                  buffer.count, name_of(buffer.element)));
  }
  return [path = file.path](std::span<std::byte> to) { read_at(path, 0, to); };
}

}  // namespace clwhy
