// Strict readers for the text of options. Each throws std::invalid_argument with what the text
// should have been.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "session/volume_options.hpp"
#include "volume/axes.hpp"

namespace voxscope {

template <NamedEnum E>
E read_name(std::string_view text) {
  std::string name = lower_case(trimmed(text));
  std::ranges::replace(name, '_', '-');
  const std::optional<E> named = enum_named<E>(name);
  if (!named) throw std::invalid_argument(fmt::format("one of {}", fmt::join(names_of<E>, ", ")));
  return *named;
}

template <NamedEnum E>
std::string choices_of() {
  return fmt::format("{}", fmt::join(names_of<E>, "|"));
}

template <class T>
T read_number(std::string_view text) {
  std::optional<T> number = parse_number<T>(text);
  // Too large or too small for a float is infinity or zero, as in a cast.
  if (const auto wide = parse_number<double>(text); std::is_same_v<T, float> && !number && wide)
    number = static_cast<T>(*wide);
  if (!number)
    throw std::invalid_argument(std::is_integral_v<T> ? "made of whole numbers in range"
                                                      : "made of numbers");
  return *number;
}

template <class T>
auto between(T least, T most) {
  return [=](std::string_view text) {
    const T number = read_number<T>(text);
    if (!(number >= least && number <= most))
      throw std::invalid_argument(fmt::format("from {} to {}", least, most));
    return number;
  };
}

template <class Read>
auto read_list(std::string_view text, std::size_t least, std::size_t most, const Read& read) {
  const std::vector<std::string_view> parts = words(text, ",");
  if (parts.size() < least || parts.size() > most ||
      std::ssize(parts) != std::ranges::count(text, ',') + 1) {
    const std::string count =
        least == most ? std::to_string(most) : fmt::format("{} to {}", least, most);
    throw std::invalid_argument(count + " values with commas between them");
  }
  std::vector<decltype(read(text))> values(parts.size());
  std::ranges::transform(parts, values.begin(), read);
  return values;
}

template <std::size_t N, class Read>
auto list_of(Read read) {
  return [=](std::string_view text) {
    std::array<decltype(read(text)), N> values{};
    std::ranges::copy(read_list(text, N, N, read), values.begin());
    return values;
  };
}

template <class Read>
auto list_up_to(std::size_t most, Read read) {
  return [=](std::string_view text) { return read_list(text, 1, most, read); };
}

/// As in a dim3, sizes that are left out are 1.
template <class Read>
auto sizes_of(Read read) {
  return [=](std::string_view text) {
    Int3 sizes{1, 1, 1};
    std::ranges::copy(list_up_to(3, read)(text), sizes.begin());
    return sizes;
  };
}

/// A float, but a whole number stays exact, since it may be an index.
inline double read_argument(std::string_view text) {
  const auto whole = parse_number<std::int32_t>(text);
  return whole && whole != 0 ? static_cast<double>(*whole) : read_number<float>(text);
}

inline const auto read_size = between<std::int64_t>(0, std::numeric_limits<std::int64_t>::max());
inline const auto read_finite = between(-1e300, 1e300);
inline const auto read_dim3 = sizes_of(between<std::int64_t>(0, max_dim3));
inline const auto read_pixels = list_of<2>(between(1, max_figure_side));
inline const auto read_arguments = list_up_to(4, read_argument);

inline std::array<Address, 3> read_address(std::string_view text) {
  std::vector<Address> modes = list_up_to(3, read_name<Address>)(text);
  modes.resize(3, modes.size() == 1 ? modes[0] : Address::clamp);
  return {modes[0], modes[1], modes[2]};
}

inline Range read_window(std::string_view text) {
  const auto [low, high] = list_of<2>(read_finite)(text);
  if (low >= high) throw std::invalid_argument("a low value and then a higher one");
  return {.low = low, .high = high};
}

inline Box read_box(std::string_view text) {
  const auto ends = list_of<6>(between(-max_axis_length, max_axis_length))(text);
  Box box;
  for (std::size_t i = 0; i < 3; ++i)
    std::tie(box.first[i], box.last[i]) = std::minmax(ends[i], ends[i + 3]);
  return box;
}

inline Sphere read_sphere(std::string_view text) {
  const auto [x, y, z, radius] = list_of<4>(between(-1e12, 1e12))(text);
  if (radius < 0) throw std::invalid_argument("a centre and a radius that is not negative");
  return {{x + 0.5, y + 0.5, z + 0.5}, radius};
}

/// Empty for transparent.
inline std::optional<Colour> read_background(std::string_view text) {
  std::string digits = lower_case(trimmed(text));
  if (digits == "transparent") return std::nullopt;
  if (digits == "black" || digits == "white") return colour_of(digits == "black" ? 0 : 0xFFFFFF);
  if (digits.starts_with('#')) digits.erase(0, 1);
  if (digits.size() != 6 || digits.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw std::invalid_argument("black, white, transparent or six hexadecimal digits");
  return colour_of(static_cast<std::uint32_t>(std::stoul(digits, nullptr, 16)));
}

inline std::size_t read_axis(std::string_view text) {
  const std::string letter = lower_case(text);
  if (letter != "x" && letter != "y" && letter != "z") throw std::invalid_argument("x, y or z");
  return static_cast<std::size_t>(letter[0] - 'x');
}

inline std::string read_roles(std::string_view text) {
  const std::string roles = lower_case(trimmed(text));
  if (const auto problem = roles_problem(roles))
    throw std::invalid_argument("usable: the axes " + *problem);
  return roles;
}

inline void read_component(std::string_view text, VolumeOptions& options) {
  const std::string name = lower_case(trimmed(text));
  if (const auto derived = enum_named<Derived>(name)) {
    options.derived = derived;
  } else if (const auto index = parse_number<std::int64_t>(name)) {
    options.component = index;
  } else {
    throw std::invalid_argument("a whole number, magnitude or phase");
  }
}

inline auto ending_in(const std::vector<std::string>& endings) {
  return [=](const std::string& text) {
    if (std::ranges::count(endings, lower_case(Path(text).extension().native())) == 0) {
      throw std::invalid_argument(
          fmt::format("a name that ends in {}", fmt::join(endings, " or ")));
    }
    return Path(text);
  };
}

}  // namespace voxscope
