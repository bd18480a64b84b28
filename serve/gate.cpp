#include "serve/gate.hpp"

#include <arpa/inet.h>
#include <fmt/ranges.h>
#include <sys/random.h>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"
#include "serve/listening.hpp"

namespace voxscope::serve {
namespace {

/// Of "name:port" or "[address]:port", with or without the port.
std::string name_in(std::string_view authority) {
  const std::size_t colon = authority.rfind(':');
  if (colon != authority.npos && std::ranges::all_of(authority.substr(colon + 1), is_digit))
    authority = authority.substr(0, colon);
  if (authority.starts_with('[') && authority.ends_with(']'))
    authority = authority.substr(1, authority.size() - 2);
  return lower_case(authority);
}

bool is_ip_address(const std::string& name) {
  in6_addr unused{};
  return inet_pton(AF_INET, name.c_str(), &unused) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &unused) == 1;
}

/// In a time that does not tell how much of it is right.
bool is_secret(std::string_view given, std::string_view secret) {
  if (given.size() != secret.size()) return false;
  int differences = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) differences |= given[i] ^ secret[i];
  return differences == 0;
}

}  // namespace

std::string random_token() {
  std::array<unsigned char, 24> bytes{};
  if (getrandom(bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    refuse("cannot make a random key: {}", system_error_text());
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

Gate::Gate(const ServeSettings& settings)
    : pass_(settings.is_in_notebook ? "pass=" + random_token() : ""),
      names_{"localhost", "127.0.0.1", "::1", lower_case(settings.address)},
      is_on_the_network_(!is_loopback(settings.address)) {
  for (const std::string& name : settings.allowed_hosts) names_.push_back(name_in(name));
  if (is_on_the_network_) names_.push_back(lower_case(host_name()));
}

bool Gate::is_named_for_us(std::string_view name) const {
  return std::ranges::count(names_, name) > 0;
}

bool Gate::admits(const Request& request) const {
  // Another site can point its own name at this machine, but cannot give itself our address.
  const std::string host = name_in(request.host);
  if (!is_named_for_us(host) && !(is_on_the_network_ && is_ip_address(host)) &&
      (pass_.empty() || !is_secret(request.query, pass_)))
    return false;
  if (request.origin.empty()) return true;
  const std::size_t scheme_end = request.origin.find("://");
  if (scheme_end == std::string::npos) return false;
  // The two differ behind a proxy that rewrites Host.
  const std::string origin = lower_case(request.origin.substr(scheme_end + 3));
  return origin == lower_case(request.host) || is_named_for_us(name_in(origin));
}

bool Gate::is_key(std::string_view given) const { return is_secret(given, key_); }

std::string Gate::url_ending() const {
  return fmt::format("/{}{}#{}", pass_.empty() ? "" : "?", pass_, key_);
}

}  // namespace voxscope::serve
