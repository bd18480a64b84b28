// Reads and writes any value that has a fields() list, as JSON. Heavy: for few files.
#pragma once

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <span>

#include "base/enum_names.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace voxscope {

using Json = nlohmann::ordered_json;

template <class T>
concept Optional = requires(T value) { value.reset(); };
template <class T>
concept Sequence = std::ranges::range<T> && !std::same_as<T, std::string>;

/// Throws InputError, also for text that is too long, is nested too deeply or repeats a key.
Json parse_json(std::string_view text);

class JsonWriter {
 public:
  template <class T>
  static Json write(T& value) {
    if constexpr (Optional<T>) {
      return value ? write(*value) : Json();
    } else if constexpr (NamedEnum<T>) {
      return name_of(value);
    } else if constexpr (std::floating_point<T>) {
      // JSON has no number for NaN or infinity.
      return std::isfinite(value) ? Json(value) : Json(fmt::format("{}", value));
    } else if constexpr (std::same_as<std::remove_const_t<T>, __int128>) {
      return value < 0 ? Json(static_cast<std::int64_t>(value))
                       : Json(static_cast<std::uint64_t>(value));
    } else if constexpr (std::integral<T> || std::same_as<T, std::string>) {
      return value;
    } else if constexpr (Sequence<T>) {
      Json list = Json::array();
      for (auto& item : value) list.push_back(write(item));
      return list;
    } else {
      JsonWriter writer;
      fields(writer, value);
      return writer.object_;
    }
  }

  void operator()(const char* key, auto& value, auto... /*bounds*/) { object_[key] = write(value); }
  /// A file's name need not be UTF-8, which JSON's text must be. It then also goes as its bytes.
  void operator()(const char* key, std::string& text);
  void unbounded(const char* key, auto& value) { (*this)(key, value); }

 private:
  Json object_ = Json::object();
};

/// Keys that are absent keep their values, and so do those that are null and cannot be empty.
/// Unknown keys, wrong types and numbers out of bounds throw InputError, which names the key.
class JsonReader {
 public:
  struct Bounds {
    double least = -std::numeric_limits<double>::max();
    double most = std::numeric_limits<double>::max();
    bool apply = true;
  };

  template <class T>
  static void read(const Json& json, T& value, const std::string& where, const Bounds& bounds) {
    if constexpr (Optional<T>) {
      if (json.is_null()) return value.reset();
      read(json, value ? *value : value.emplace(), where, bounds);
    } else if constexpr (NamedEnum<T>) {
      value = static_cast<T>(read_name(json, names_of<T>, where));
    } else if constexpr (std::same_as<T, bool>) {
      require(json.is_boolean(), where, "true or false");
      value = json.get<bool>();
    } else if constexpr (std::same_as<T, std::string>) {
      require(json.is_string(), where, "text");
      value = json.get<std::string>();
    } else if constexpr (std::same_as<T, __int128>) {
      require(json.is_number_integer(), where, "a whole number");
      value =
          json.is_number_unsigned() ? T{json.get<std::uint64_t>()} : T{json.get<std::int64_t>()};
    } else if constexpr (std::is_arithmetic_v<T>) {
      require(std::floating_point<T> || json.is_number_integer(), where, "a whole number");
      const double number = read_number(json, where, bounds);
      value = std::floating_point<T> ? static_cast<T>(number) : json.get<T>();
    } else if constexpr (Sequence<T>) {
      require(json.is_array(), where, "a list");
      if constexpr (requires { value.clear(); }) value = T(json.size());
      require(json.size() == value.size(), where, fmt::format("a list of {}", value.size()));
      for (std::size_t i = 0; i < value.size(); ++i) {
        const bool is_named = json[i].is_object();
        read(json[i], value[i], is_named ? fmt::format("{}[{}]", where, i) : where, bounds);
      }
    } else {
      JsonReader reader(json, where);
      fields(reader, value);
      reader.refuse_unknown_keys();
    }
  }

  void operator()(const char* key, auto& value) { take(key, value, {}); }
  void operator()(const char* key, std::string& text);
  void operator()(const char* key, auto& value, auto least, auto most) {
    take(key, value, {.least = static_cast<double>(least), .most = static_cast<double>(most)});
  }
  void unbounded(const char* key, auto& value) { take(key, value, {.apply = false}); }

 private:
  JsonReader(const Json& object, std::string where);

  template <class T>
  void take(const char* key, T& value, const Bounds& bounds) {
    if (const Json* json = find(key); json != nullptr && (Optional<T> || !json->is_null()))
      read(*json, value, path_to(key), bounds);
  }

  const Json* find(const char* key);
  [[nodiscard]] std::string path_to(std::string_view key) const;
  void refuse_unknown_keys() const;
  static void require(bool holds, const std::string& where, std::string_view expected);
  static double read_number(const Json& json, const std::string& where, const Bounds& bounds);
  static std::size_t read_name(const Json& json, std::span<const std::string_view> names,
                               const std::string& where);

  const Json* object_;
  std::string where_;
  std::vector<std::string> known_;
};

}  // namespace voxscope
