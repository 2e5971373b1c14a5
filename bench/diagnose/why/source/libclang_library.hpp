// libclang is loaded on first use. So the program starts without it, and takes any version that a machine
// has.
#pragma once

#include <filesystem>

namespace clwhy::why {

// Both refuse if there is no libclang.
void* libclang_symbol(const char* name);
std::filesystem::path libclang_headers();  // the compiler's own, or empty if it must find them itself

}  // namespace clwhy::why

// LIBCLANG(getCString)(text) calls clang_getCString.
#define LIBCLANG(name)                                                         \
  [] {                                                                         \
    static void* const symbol = ::clwhy::why::libclang_symbol("clang_" #name); \
    return reinterpret_cast<decltype(&clang_##name)>(symbol);                  \
  }()
