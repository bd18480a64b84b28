#include "replay/device_source.hpp"

#include "base/text.hpp"

namespace voxscope::replay {
namespace {

// What kernels take from the host's headers.
constexpr std::string_view prelude = R"(typedef signed char int8_t; typedef unsigned char uint8_t;
typedef short int16_t; typedef unsigned short uint16_t; typedef int int32_t; typedef unsigned uint32_t;
typedef long long int64_t; typedef unsigned long long uint64_t;
namespace std { using ::int8_t, ::uint8_t, ::int16_t, ::uint16_t, ::int32_t, ::uint32_t, ::int64_t, ::uint64_t, ::size_t; }
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define FLT_MAX 3.402823466e+38F
#define M_PI 3.14159265358979323846
#line 1
)";

constexpr char directive_filler = '\t';

void blank(std::string& text, std::size_t begin, std::size_t end, char filler = ' ') {
  for (; begin < std::min(end, text.size()); ++begin)
    if (text[begin] != '\n') text[begin] = filler;
}

bool is_hosts_header(std::string_view directive) {
  return trimmed(directive.substr(1)).starts_with("include") &&
         holds_any(directive, {"<", "\"cuda_runtime", "\"device_launch"}) &&
         !holds_any(directive,
                    {"<cuda/", "<cub/", "<cuda_fp", "<cuda_bf", "<cooperative_groups", "<mma.h"});
}

/// Blanks the host's #include lines. Returns a copy with no comments, literals or directives.
std::string bare_code(std::string& source) {
  std::string code = source;
  for (std::size_t at = 0; at < code.size();) {
    const std::string_view rest = std::string_view(source).substr(at);
    const bool is_directive = rest[0] == '#';
    std::size_t size = 0;
    if (rest.starts_with("/*")) {
      size = std::min(rest.find("*/", 2), rest.size()) + 2;
    } else if (rest.starts_with("//") || is_directive) {
      while (size < rest.size() && (rest[size] != '\n' || rest.substr(0, size).ends_with('\\') ||
                                    rest.substr(0, size).ends_with("\\\r")))
        ++size;
      if (is_directive && is_hosts_header(rest.substr(0, size))) blank(source, at, at + size);
    } else if (rest[0] == '"' ||
               (rest[0] == '\'' &&
                (at == 0 || std::isxdigit(static_cast<unsigned char>(source[at - 1])) == 0))) {
      for (size = 1; size < rest.size() && rest[size] != rest[0]; ++size)
        size += rest[size] == '\\' ? 1 : 0;
      ++size;
    }
    blank(code, at, at + size, is_directive ? directive_filler : ' ');
    at += std::max<std::size_t>(size, 1);
  }
  return code;
}

}  // namespace

std::string device_source(std::string_view given) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string source(given.substr(given.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  const std::string code = bare_code(source);
  if (!holds_any(code, {" main(", " main (", "\nmain(", "<<<"}))
    return std::string(prelude) + source;

  // Each declaration outside all braces ends at a semicolon or, if it is a function, at its last
  // brace.
  std::size_t begin = 0;
  std::size_t body = 0;
  for (std::size_t at = 0, depth = 0; at < code.size(); ++at) {
    const char letter = code[at];
    if (letter == '{' && depth == 0) {
      const std::string_view head = trimmed(std::string_view(code).substr(begin, at - begin));
      const bool is_scope = head.starts_with("namespace") || head == "extern";
      (is_scope ? begin : body) = at + 1;
      if (is_scope) continue;
    }
    if (letter == '{') ++depth;
    const bool closes_body = letter == '}' && depth == 1;
    if (letter == '}' && depth > 0) --depth;
    if (depth > 0 || (letter != ';' && letter != '}')) continue;
    const std::string_view head =
        std::string_view(code).substr(begin, (body > begin ? body : at) - begin);
    const bool is_function =
        trimmed(head.substr(0, head.size() - (body > begin ? 1 : 0))).ends_with(')') &&
        !holds_any(head.substr(0, head.find('(')), {"="});
    if (closes_body && !is_function) continue;
    const std::string_view whole = std::string_view(code).substr(begin, at - begin);
    const bool is_devices = holds_any(whole, {"__global__", "__device__", "__constant__"}) ||
                            holds_any(head, {"constexpr", "typedef"});
    if (!is_devices &&
        (is_function || holds_any(whole, {"std::v", "std::str", "cudaArray", "cudaError",
                                          "cudaStream", "cudaEvent", "FILE"}))) {
      // Directives stay, since device code may need them.
      for (std::size_t i = begin; i <= at; ++i)
        if (code[i] != directive_filler) blank(source, i, i + 1);
    }
    begin = at + 1;
  }
  return std::string(prelude) + source;
}

}  // namespace voxscope::replay
