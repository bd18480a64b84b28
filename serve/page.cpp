#include "serve/page.hpp"

#include <fmt/format.h>

#include "base/embedded_file.hpp"

namespace voxscope {

std::span<const EmbeddedFile> embedded_page();

namespace serve {
namespace {

Answer answer_with(unsigned status, const std::string& type, std::string body,
                   const std::string& allowed = "") {
  return {status,
          {{"Content-Type", type + "; charset=utf-8"},
           {"Content-Security-Policy", "default-src 'none'; base-uri 'none'" + allowed},
           {"X-Content-Type-Options", "nosniff"},
           {"Referrer-Policy", "no-referrer"},
           {"Cache-Control", "no-store"}},
          std::move(body)};
}

}  // namespace

Answer answer_with_page(const Request& request, const Gate& gate) {
  if (!gate.admits(request))
    return answer_with(403, "text/plain",
                       "voxscope does not answer to this host name, or to this site. If it is that "
                       "of your proxy, start voxscope with --allow-host NAME.\n");
  // A proxy may or may not take its prefix off.
  if (!request.path.ends_with('/'))
    return answer_with(404, "text/plain", "The path of voxscope's URL ends in a slash.\n");
  const std::string nonce = random_token();
  const auto file = [](const char* name) { return content_of(embedded_page(), name); };
  return answer_with(
      200, "text/html",
      fmt::format(
          R"({0}<style nonce="{1}">{2}</style><script type="module" nonce="{1}">{3}{4}{5}</script>)",
          file("page.html"), nonce, file("page.css"), file("frames.js"), file("input.js"),
          file("connection.js")),
      fmt::format(
          "; script-src 'nonce-{0}'; style-src 'nonce-{0}'; img-src data:; connect-src 'self'",
          nonce));
}

}  // namespace serve
}  // namespace voxscope
