// Who may ask for the page, and who may see the session.
#pragma once

#include "serve/serve_settings.hpp"
#include "serve/web_plugin.hpp"

namespace voxscope::serve {

/// 192 random bits, in hexadecimal.
std::string random_token();

class Gate {
 public:
  explicit Gate(const ServeSettings& settings);

  /// Whether it is addressed to a name that we go by, and comes from no other site's page.
  [[nodiscard]] bool admits(const Request& request) const;
  [[nodiscard]] bool is_key(std::string_view given) const;
  /// What follows the port in the URL. Browsers send no fragment, so no proxy can log the key.
  [[nodiscard]] std::string url_ending() const;

 private:
  [[nodiscard]] bool is_named_for_us(std::string_view name) const;

  std::string key_ = random_token();
  /// A notebook's proxy goes by a name that only the browser knows. A request with this query may
  /// use any.
  std::string pass_;
  std::vector<std::string> names_;
  bool is_on_the_network_;
};

}  // namespace voxscope::serve
