// The URLs that users give. Any thread may call these.
#pragma once

#include <string>
#include <string_view>

namespace voxscope {

/// http, https or s3.
bool is_url(std::string_view path);

/// The name that a URL goes by for this run: without a user, a password or a query that signs it.
/// Those are kept apart, for requests to that URL alone, so that nothing that shows or saves a path
/// can give them away. If another URL has that name, this one gets "#2" or the like after it.
std::string name_for_url(const std::string& url);

/// The same for a URL that may be such a name already, as one in a scene is.
std::string without_credentials(const std::string& url);

/// The last part of its path.
std::string file_name_in(const std::string& url);

/// Where to send a request, and how to sign it.
struct WebAddress {
  std::string url;  ///< It may hold credentials.
  bool is_s3 = false;
  std::string region;
  std::string access_key;  ///< Empty: the request is not signed.
  std::string secret_key;
  std::string session_token;
};

/// Of `key` below a URL, or of the URL itself if that is empty. A `region` replaces the
/// environment's. Throws InputError.
WebAddress address_of(const std::string& url, std::string_view key, const std::string& region);

}  // namespace voxscope
