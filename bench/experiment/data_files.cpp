#include "experiment/data_files.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <numeric>
#if __has_include(<xtensor/io/xnpy.hpp>)  // from xtensor 0.26 on
#include <xtensor/io/xnpy.hpp>
#else
#include <xtensor/xnpy.hpp>
#endif

#include "support/error.hpp"

namespace clwhy {
namespace {

namespace fs = std::filesystem;

// How a file holds its values.
struct Layout {
  Element type;
  std::size_t start = 0;
  std::size_t lanes = 1;  // 2 for complex numbers
  bool is_byte_swapped = false;
  std::vector<std::size_t> shape;
  bool is_column_major = false;

  // A double, since a damaged header can hold any shape.
  [[nodiscard]] double count() const {
    return std::reduce(shape.begin(), shape.end(), static_cast<double>(lanes), std::multiplies<double>());
  }
};

void set_type(const std::string& dtype, Layout& layout) {
  static const std::map<std::string, std::string> types{
      {"b1", "uchar"}, {"u1", "uchar"},  {"i1", "char"},  {"u2", "ushort"}, {"i2", "short"},
      {"u4", "uint"},  {"i4", "int"},    {"u8", "ulong"}, {"i8", "long"},   {"f2", "half"},
      {"f4", "float"}, {"f8", "double"}, {"c8", "float"}, {"c16", "double"}};
  const auto found = types.find(dtype.substr(1));
  if (found == types.end()) throw std::runtime_error("its dtype is " + dtype);
  layout.type = *element_named(found->second);
  layout.lanes = dtype[1] == 'c' ? 2 : 1;
  layout.is_byte_swapped = dtype[0] == (std::endian::native == std::endian::little ? '>' : '<');
}

// xt::load_npy needs the type at compile time, and reads all the data. These are the steps that it takes
// first.
Layout npy_layout(const DataFile& file) {
  Layout layout;
  try {
    std::ifstream stream(file.path, std::ios::binary);
    stream.exceptions(std::ios::failbit);
    unsigned char major = 0;
    unsigned char minor = 0;
    xt::detail::read_magic(stream, &major, &minor);
    if (major != 1) throw std::runtime_error(fmt::format("it has version {} of the format", major));
    const std::string header = xt::detail::read_header_1_0(stream);
    std::string dtype;
    xt::detail::parse_header(header.empty() ? " " : header, dtype, &layout.is_column_major, layout.shape);
    set_type(dtype, layout);
    layout.start = stream.tellg();
  } catch (const std::ios::failure&) {
    file.place.refuse(file.path.filename().string() + " is cut short, or cannot be read");
  } catch (const std::exception& error) {
    file.place.refuse(
        fmt::format("{} is not a .npy file of plain numbers ({}). Write a record array raw, with tofile",
                    file.path.filename().string(), error.what()));
  }
  return layout;
}

std::vector<std::byte> in_row_major(const std::vector<std::byte>& values, const Layout& layout) {
  std::vector<std::byte> rows(values.size());
  const std::size_t item = layout.lanes * size_of(layout.type);
  for (std::size_t from = 0; from < values.size() / item; ++from) {
    std::size_t to = 0;
    for (std::size_t rest = from; const std::size_t side : layout.shape)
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

void read_npy(const DataFile& file, const Layout& layout, const Element& type, std::span<std::byte> to) {
  const std::size_t step = size_of(layout.type);
  std::vector<std::byte> values(static_cast<std::size_t>(layout.count()) * step);
  read_at(file.path, layout.start, values);
  for (std::size_t at = 0; layout.is_byte_swapped && at < values.size(); at += step)
    std::ranges::reverse(std::span(values).subspan(at, step));
  if (layout.is_column_major) values = in_row_major(values, layout);
  if (const std::optional<double> misfit = convert_all(values, layout.type, to, type)) {
    throw Failure(fmt::format("{}: {} holds {}, which is no {}", file.place.brief(),
                              file.path.filename().string(), number_text(*misfit), name_of(type)));
  }
}

Fill from_npy(const DataFile& file, const Buffer& buffer, bool may_be_longer) {
  const Layout layout = npy_layout(file);
  const std::string name = file.path.filename().string();
  if (static_cast<double>(fs::file_size(file.path) - layout.start) <
      layout.count() * static_cast<double>(size_of(layout.type)))
    file.place.refuse(
        fmt::format("{} is cut short: it lacks some of its {:.0f} values", name, layout.count()));
  const auto count = static_cast<std::size_t>(layout.count());
  if (count < buffer.count || (count > buffer.count && !may_be_longer)) {
    file.place.refuse(fmt::format("{} has {} values, in the shape ({}), and {} needs {}", name, count,
                                  fmt::join(layout.shape, ", "), buffer.name, buffer.count));
  }
  return [file, layout, type = buffer.element](std::span<std::byte> to) { read_npy(file, layout, type, to); };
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
