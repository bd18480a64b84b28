#include "base/net/url.hpp"

#include <map>
#include <mutex>

#include "base/error.hpp"
#include "base/net/curl_plugin.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"

namespace voxscope {
namespace {

web::UrlParts parts_of(const std::string& url) {
  if (lower_case(url.substr(0, 5)) != "s3://") return web::curl().split(url);
  // This is no URL to libcurl: the name of an object in S3 may hold any character.
  const std::size_t path = std::min(url.find('/', 5), url.size());
  const std::size_t bucket = std::max<std::size_t>(url.rfind('@', path) + 1, 5);
  return {"s3://", url.substr(5, bucket - 5), url.substr(bucket, path - bucket), url.substr(path)};
}

bool has_secret(std::string_view query) {
  return std::ranges::any_of(words(query, "?&"), [](std::string_view setting) {
    return holds_any(lower_case(setting.substr(0, setting.find('='))),
                     {"sig", "token", "key", "cred", "secret", "pass", "auth", "jwt", "sas"});
  });
}

struct Keyring {
  std::mutex mutex;
  std::map<std::string, std::string> full_urls;
};

// Never destroyed, since requests may still be ending when the program does.
Keyring& keyring() {
  static Keyring& only = *new Keyring;
  return only;
}

std::string with_credentials(const std::string& url) {
  const std::scoped_lock lock(keyring().mutex);
  const auto found = keyring().full_urls.find(url);
  return found == keyring().full_urls.end() ? url : found->second;
}

/// All but letters, digits, slashes and `kept` as %XX.
std::string escaped(std::string_view text, std::string_view kept = "") {
  std::string result;
  for (const char letter : text) {
    if (letter == '/' || kept.find(letter) != std::string_view::npos) {
      result += letter;
    } else {
      result += web::curl().escape(letter);
    }
  }
  return result;
}

std::string first_set(std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    if (std::string value = environment_variable(name); !value.empty()) return value;
  }
  return "";
}

WebAddress s3_address(const std::string& bucket, const std::string& path, std::string region) {
  if (region.empty()) region = first_set({"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (region.empty()) region = "us-east-1";
  // Both become part of a host's name.
  for (const std::string& name : {bucket, region}) {
    if (name.empty() || escaped(name) != name || name.find('/') != std::string::npos)
      refuse("{} cannot be the name of a bucket or a region", excerpt(name));
  }
  WebAddress address{.is_s3 = true, .region = region};
  std::string endpoint = first_set({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  while (endpoint.ends_with('/')) endpoint.pop_back();
  if (!endpoint.empty()) {
    address.url = fmt::format("{}{}/{}", is_url(endpoint) ? "" : "https://", endpoint, bucket);
  } else if (bucket.find('.') == std::string::npos) {
    address.url = fmt::format("https://{}.s3.{}.amazonaws.com", bucket, region);
  } else {
    // Amazon's certificate does not cover a name with more dots.
    address.url = fmt::format("https://s3.{}.amazonaws.com/{}", region, bucket);
  }
  address.url += escaped(path);
  const std::string is_unsigned = lower_case(environment_variable("AWS_NO_SIGN_REQUEST"));
  if (is_unsigned == "yes" || is_unsigned == "true" || is_unsigned == "1") return address;
  address.access_key = environment_variable("AWS_ACCESS_KEY_ID");
  address.secret_key = environment_variable("AWS_SECRET_ACCESS_KEY");
  address.session_token = environment_variable("AWS_SESSION_TOKEN");
  if (address.access_key.empty() != address.secret_key.empty())
    refuse("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set");
  return address;
}

}  // namespace

bool is_url(std::string_view path) {
  const std::string start = lower_case(path.substr(0, 8));
  return start.starts_with("http://") || start.starts_with("https://") ||
         start.starts_with("s3://");
}

std::string name_for_url(const std::string& url) {
  web::UrlParts parts = parts_of(url);
  const std::string full = parts.joined();
  parts.user.clear();
  if (has_secret(parts.query)) parts.query.clear();
  const std::scoped_lock lock(keyring().mutex);
  std::map<std::string, std::string>& known = keyring().full_urls;
  if (url != full && known.contains(url)) return url;
  for (int count = 1;; ++count) {
    std::string name = parts.joined() + (count == 1 ? "" : fmt::format("#{}", count));
    if (known.emplace(name, full).first->second == full) return name;
  }
}

std::string without_credentials(const std::string& url) {
  const web::UrlParts parts = parts_of(url);
  if (!parts.user.empty() || has_secret(parts.query)) return name_for_url(url);
  // Any other fragment may be a secret.
  const std::string rest = url.substr(std::min(url.find('#'), url.size()));
  const bool is_count = parts.scheme != "s3://" && !rest.empty() && rest.size() <= 4 &&
                        parse_number<int>(rest.substr(1));
  return parts.joined() + (is_count ? rest : "");
}

std::string file_name_in(const std::string& url) {
  const web::UrlParts parts = parts_of(url);
  const std::vector<std::string_view> names = words(parts.path, "/");
  return names.empty() ? parts.host : std::string(names.back());
}

WebAddress address_of(const std::string& url, std::string_view key, const std::string& region) {
  web::UrlParts parts = parts_of(with_credentials(url));
  if (!parts.problem.empty()) refuse("the URL cannot be read: {}", parts.problem);
  if (parts.host.empty()) refuse("the URL names no server or bucket");
  if (!key.empty() && !parts.path.ends_with('/')) parts.path += '/';
  if (parts.scheme == "s3://") return s3_address(parts.host, parts.path + std::string(key), region);
  // What is typed may be escaped already, or have spaces.
  parts.path = escaped(parts.path, "%:@!$&'()*+,;=") + escaped(key);
  return {.url = parts.joined()};
}

}  // namespace voxscope
