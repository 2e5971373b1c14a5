// Built in place of the other libclang_* files where libclang's headers are missing.
#include "diagnose/why/source/parser.hpp"
#include "support/error.hpp"

namespace clwhy::why {

Parsed parse_with_libclang(const ParseRequest& /*request*/) {
  throw Refusal(
      "--why needs libclang, and this program was built without it. Install libclang-dev and build again");
}

}  // namespace clwhy::why
