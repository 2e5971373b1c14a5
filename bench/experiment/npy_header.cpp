#include "experiment/npy_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <numeric>
#include <sstream>

namespace clwhy {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kLongestHeader = std::size_t{16} << 20U;

std::string read_bytes(std::istream& file, std::size_t count) {
  std::string bytes(count, '\0');
  if (!file.read(bytes.data(), std::ssize(bytes))) throw std::ios::failure("the file ends in its header");
  return bytes;
}

// The header is a Python dictionary. This gives it without blanks, and with one kind of quote.
std::string read_dictionary(std::istream& file) {
  if (read_bytes(file, kMagic.size()) != kMagic) throw std::invalid_argument("it does not start as one");
  const int major = static_cast<unsigned char>(read_bytes(file, 2).front());
  if (major < 1 || major > 3)
    throw std::invalid_argument(fmt::format("it has version {} of the format", major));
  std::size_t length = 0;
  for (std::size_t shift = 0; const char byte : read_bytes(file, major == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (length > kLongestHeader) throw std::invalid_argument(fmt::format("its header claims {} bytes", length));
  std::string text = read_bytes(file, length);
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
  std::ranges::replace(text, '"', '\'');
  return text;
}

// What follows the key, up to the first of `ends`.
std::string value_of(const std::string& dictionary, const std::string& key, const char* ends) {
  const std::string label = "'" + key + "':";
  const std::size_t at = dictionary.find(label);
  const std::size_t end = dictionary.find_first_of(ends, at);
  if (end == std::string::npos) throw std::invalid_argument("its header has no " + key);
  return dictionary.substr(at + label.size(), end - at - label.size());
}

void set_type(std::string dtype, NpyHeader& header) {
  static const std::map<std::string, std::string> types{
      {"b1", "uchar"}, {"u1", "uchar"},  {"i1", "char"},  {"u2", "ushort"}, {"i2", "short"},
      {"u4", "uint"},  {"i4", "int"},    {"u8", "ulong"}, {"i8", "long"},   {"f2", "half"},
      {"f4", "float"}, {"f8", "double"}, {"c8", "float"}, {"c16", "double"}};
  if (dtype.starts_with('[')) throw std::invalid_argument("it holds records");
  std::erase(dtype, '\'');
  const auto found = types.find(dtype.substr(dtype.find_first_of("<>|=") == 0 ? 1 : 0));
  if (found == types.end()) throw std::invalid_argument(fmt::format("its dtype is {:.20}", dtype));
  header.type = *element_named(found->second);
  header.lanes = found->first.starts_with('c') ? 2 : 1;
  header.is_byte_swapped = dtype.starts_with(std::endian::native == std::endian::little ? '>' : '<');
}

std::vector<std::size_t> shape_of(const std::string& open_tuple) {
  if (!open_tuple.starts_with('(')) throw std::invalid_argument("its shape is no tuple");
  std::vector<std::size_t> shape;
  std::istringstream sides(open_tuple.substr(1));
  for (std::string side; std::getline(sides, side, ',');) {
    if (side.ends_with('L')) side.pop_back();  // as Python 2 wrote them
    const auto [stop, error] = std::from_chars(side.data(), side.data() + side.size(), shape.emplace_back());
    if (error != std::errc{} || stop != side.data() + side.size())
      throw std::invalid_argument("its shape holds something other than sizes");
  }
  return shape;
}

}  // namespace

double NpyHeader::count() const {
  return std::accumulate(shape.begin(), shape.end(), static_cast<double>(lanes), std::multiplies<double>());
}

NpyHeader read_npy_header(std::istream& file) {
  const std::string dictionary = read_dictionary(file);
  NpyHeader header{.start = static_cast<std::size_t>(file.tellg())};
  set_type(value_of(dictionary, "descr", ",}"), header);
  header.shape = shape_of(value_of(dictionary, "shape", ")"));
  const std::string order = value_of(dictionary, "fortran_order", ",}");
  if (order != "True" && order != "False")
    throw std::invalid_argument("its fortran_order is neither True nor False");
  header.is_column_major = order == "True";
  return header;
}

}  // namespace clwhy
