#include "volume/readers/raw/raw_guess.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <regex>

#include "base/text.hpp"

namespace voxscope {
namespace {

std::optional<Int3> dims_in_name(const std::string& name) {
  static const std::regex pattern(R"((\d{1,7})(?:x|×|_)(\d{1,7})(?:x|×|_)(\d{1,7})(?![\dx]))");
  std::smatch match;
  if (!std::regex_search(name, match, pattern)) return std::nullopt;
  return Int3{std::stoll(match[1]), std::stoll(match[2]), std::stoll(match[3])};
}

std::vector<DType> dtypes_to_try(const std::string& name) {
  // NumPy's names list each unsigned type before the signed one whose name it contains.
  for (const DType dtype : all_values<DType>()) {
    if (name.find(name_of(dtype)) != std::string::npos) return {dtype};
  }
  return {DType::uint8, DType::uint16, DType::float32, DType::float64};
}

/// Compares the values at some fixed places with those a distance further on.
class Resemblance {
 public:
  explicit Resemblance(VoxelView values, std::int64_t count)
      : values_(std::move(values)), count_(count) {
    // Seeded: the same bytes give the same guess.
    std::mt19937_64 random(1);
    for (std::int64_t& place : places_) place = static_cast<std::int64_t>(random() >> 1);
  }

  /// The multiple of `step` at which the values differ least, once they have stopped resembling
  /// their nearest neighbours.
  [[nodiscard]] std::optional<std::int64_t> period(std::int64_t step, std::int64_t most) const {
    most = std::min(most, count_ / 2 / step);
    std::vector<double> differences(static_cast<std::size_t>(most) + 1);
    double peak = 0;
    std::size_t best = 0;
    for (std::size_t lag = 1; lag < differences.size(); ++lag) {
      differences[lag] = difference(static_cast<std::int64_t>(lag) * step, count_ - most * step);
      peak = std::max(peak, differences[lag]);
      const bool in_a_dip = differences[lag] < 0.75 * peak;
      const bool adjoins_best = best + 1 == lag;
      // A later dip must be clearly deeper, since multiples of the period are dips as well.
      if (in_a_dip &&
          (best == 0 || differences[lag] < (adjoins_best ? 1 : 0.8) * differences[best])) {
        best = lag;
      }
      if (best != 0 && lag > 3 * best) break;
    }
    return best == 0 ? std::nullopt : std::optional(refined(static_cast<std::int64_t>(best), step));
  }

  /// How many columns of a row there are before the constant ones at its end.
  [[nodiscard]] std::int64_t used_columns(std::int64_t pitch) const {
    const auto is_padding = [&](std::int64_t column) {
      return std::ranges::all_of(places_, [&](std::int64_t place) {
        return value(place % (count_ / pitch) * pitch + column) == value(pitch - 1);
      });
    };
    std::int64_t width = pitch;
    while (width > 1 && is_padding(width - 1)) --width;
    return width;
  }

  /// From 0 for values like their neighbours to 1 for noise. By rank, so that misread floats of any
  /// size count alike.
  [[nodiscard]] double roughness() const {
    std::vector<double> sorted;
    sorted.reserve(places_.size());
    for (const std::int64_t place : places_) sorted.push_back(value(place % count_));
    std::ranges::sort(sorted);
    const auto rank = [&](std::int64_t index) {
      return std::ranges::lower_bound(sorted, value(index % count_)) - sorted.begin();
    };
    std::int64_t near = 0;
    std::int64_t far = 0;
    std::int64_t previous = 0;
    for (const std::int64_t place : places_) {
      near += std::abs(rank(place) - rank(place + 1));
      far += std::abs(rank(place) - rank(std::exchange(previous, place)));
    }
    return far == 0 ? 1 : static_cast<double>(near) / static_cast<double>(far);
  }

  /// Whether floats are of sizes that data has. Integers misread as floats are not.
  [[nodiscard]] bool has_ordinary_magnitudes() const {
    const auto is_odd = [&](std::int64_t place) {
      const double size = std::abs(value(place % count_));
      return size != 0 && (size < 1e-20 || size > 1e20);
    };
    return std::ranges::count_if(places_, is_odd) < std::ssize(places_) / 50;
  }

 private:
  /// Slanted structure moves a dip by some places. The true period also holds over many repeats,
  /// and usually divides the size.
  [[nodiscard]] std::int64_t refined(std::int64_t dip, std::int64_t step) const {
    const std::int64_t reach = std::min<std::int64_t>(dip / 10, 32);
    const std::int64_t longest = (dip + reach) * step;
    std::pair<double, std::int64_t> best{HUGE_VAL, dip};
    for (std::int64_t lag = dip - reach; lag <= dip + reach; ++lag) {
      double sum = 0;
      for (std::int64_t repeats = 1; repeats <= 32 && repeats * longest <= count_ / 2;
           repeats *= 2) {
        sum += difference(repeats * lag * step, count_ - repeats * longest);
      }
      if (sum > 0) best = std::min(best, {count_ % (lag * step) == 0 ? 0.5 * sum : sum, lag});
    }
    return best.second;
  }

  [[nodiscard]] double value(std::int64_t index) const {
    const auto stored = static_cast<double>(values_.stored({index, 0, 0}));
    return std::isfinite(stored) ? stored : 0;
  }

  [[nodiscard]] double difference(std::int64_t distance, std::int64_t starts) const {
    double sum = 0;
    for (const std::int64_t place : places_) {
      const double a = value(place % starts);
      const double b = value(place % starts + distance);
      sum += std::abs(a - b);
    }
    return sum;
  }

  VoxelView values_;
  std::int64_t count_;
  std::array<std::int64_t, 4096> places_{};
};

}  // namespace

std::vector<RawLayout> guess_raw_layouts(const std::string& file_name, std::int64_t size) {
  const std::string name = lower_case(file_name);
  std::vector<RawLayout> guesses;
  const auto offer = [&](const Int3& dims, DType dtype, std::int64_t longest_header) {
    const auto is_length = [](std::int64_t n) { return n >= 1 && n <= (1 << 19); };
    if (!std::ranges::all_of(dims, is_length)) return;
    const std::int64_t header = size - voxel_count(dims) * size_of(dtype);
    const RawLayout guess{.dims = dims, .dtype = dtype, .offset = header};
    if (header >= 0 && header <= longest_header && std::ranges::count(guesses, guess) == 0) {
      guesses.push_back(guess);
    }
  };
  const std::vector<DType> dtypes = dtypes_to_try(name);
  if (const auto dims = dims_in_name(name)) {
    for (const DType dtype : dtypes) offer(*dims, dtype, 0);
    for (const DType dtype : dtypes) offer(*dims, dtype, std::min<std::int64_t>(size / 8, 65536));
  }
  for (const DType dtype : dtypes) {
    const std::int64_t voxels = size / size_of(dtype);
    const std::int64_t side = std::llround(std::cbrt(static_cast<double>(voxels)));
    offer({side, side, side}, dtype, 0);
  }
  for (const std::int64_t side : {512, 256, 1024, 128, 2048, 64}) {
    for (const DType dtype : dtypes) {
      const std::int64_t depth = size / (side * side * size_of(dtype));
      if (depth >= side / 16 && depth <= 4 * side) offer({side, side, depth}, dtype, 0);
    }
  }
  return guesses;
}

std::optional<RawLayout> guess_pitch(const Volume& bytes, const RawLayout& known) {
  RawLayout guess = known;
  guess.row_pitch = guess.slice_pitch = 0;
  guess.axis_order = AxisOrder::xyz;
  guess.frames = 1;
  const Layout line = to_layout(guess);
  const std::int64_t record = line.stride[0];
  const std::int64_t count = (bytes.storage->size() - guess.offset) / record;
  if (count < 8) return std::nullopt;

  const Resemblance resemblance({.storage = bytes.storage, .layout = line, .scale = {}}, count);
  const std::optional<std::int64_t> pitch = resemblance.period(1, 8192);
  if (!pitch) return std::nullopt;
  const std::int64_t rows = count / *pitch;
  auto& [width, height, depth] = guess.dims;
  if (width == 1 || width > *pitch) width = resemblance.used_columns(*pitch);
  if (height == 1 || height > rows) height = resemblance.period(*pitch, 4096).value_or(rows);
  if (depth == 1 || depth > rows / height) depth = rows / height;
  if (width != *pitch) guess.row_pitch = *pitch * record;
  guess.allow_extra_bytes = voxel_count({*pitch, height, depth}) != count;
  return guess;
}

std::optional<RawLayout> guess_from_content(const Volume& bytes) {
  RawLayout best;
  double least = 2;
  // Narrow types come first and win ties, since two smooth values also make one smooth wider one.
  for (const DType dtype :
       {DType::uint8, DType::uint16, DType::int16, DType::float32, DType::float64}) {
    for (const ByteOrder order : all_values<ByteOrder>()) {
      const RawLayout raw{.dtype = dtype, .byte_order = order};
      const std::int64_t count = bytes.storage->size() / size_of(dtype);
      if (count < 8) continue;
      const Resemblance values({.storage = bytes.storage, .layout = to_layout(raw)}, count);
      const double roughness = values.roughness();
      if (roughness > 0.8 * least || !values.has_ordinary_magnitudes()) continue;
      least = roughness;
      best = raw;
    }
  }
  return guess_pitch(bytes, best);
}

bool names_dimensions(const std::string& file_name) {
  return dims_in_name(lower_case(file_name)).has_value();
}

}  // namespace voxscope
