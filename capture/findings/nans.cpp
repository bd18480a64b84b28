// The first launch that made a NaN.
#include <cstring>
#include <set>

#include "capture/findings/checks.hpp"

namespace voxscope::capture {
namespace {

struct FloatBits {
  DType dtype;
  std::uint64_t infinity;
  std::uint64_t from_arithmetic;  ///< The NaN that the GPU's own operations give.

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(size_of(dtype)); }
  [[nodiscard]] std::uint64_t magnitude(std::uint64_t bits) const {
    return bits & (infinity | (infinity - 1));
  }
  [[nodiscard]] std::uint64_t at(std::string_view bytes, std::size_t offset) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + offset, size());
    return bits;
  }
  /// All ones is -1 far more often than it is a NaN.
  [[nodiscard]] bool is_nan(std::uint64_t bits) const {
    return magnitude(bits) > infinity && bits != ~std::uint64_t{0} >> (64 - 8 * size());
  }
};

constexpr std::array<FloatBits, 3> formats{
    {{DType::float32, 0x7F800000, 0x7FFFFFFF},
     {DType::float64, 0x7FF0000000000000, 0xFFF8000000000000},
     {DType::float16, 0x7C00, 0x7FFF}}};

/// Which pieces hold a NaN. Hardly any does, so this spares a close look at nearly all launches.
class PiecesWithNan {
 public:
  explicit PiecesWithNan(const Capture& capture) : capture_(&capture) {}

  /// Where the type is not known, only the GPU's own NaN counts.
  bool may_have_new(const Use& use, const Span& span, const FloatBits& format, bool is_type_known) {
    const std::vector<Hash>& before = capture_->content(use.before).pieces;
    const std::vector<Hash>& after = capture_->content(use.after).pieces;
    const auto end = std::min(
        {before.size(), after.size(), static_cast<std::size_t>(divide_up(span.end, piece_size))});
    for (auto i = static_cast<std::size_t>(span.begin / piece_size); i < end; ++i) {
      if (before[i] == after[i]) continue;
      const Sorts& sorts =
          sorts_in(after[i]).at(static_cast<std::size_t>(&format - formats.data()));
      if (is_type_known ? sorts.any : sorts.from_arithmetic) return true;
    }
    return false;
  }

 private:
  struct Sorts {
    bool any = false;
    bool from_arithmetic = false;
  };

  template <class Bits>
  static Sorts look_through(std::string_view bytes, const FloatBits& format) {
    const auto infinity = static_cast<Bits>(format.infinity);
    const auto own = static_cast<Bits>(format.from_arithmetic);
    Bits any = 0;
    Bits from_arithmetic = 0;
    for (std::size_t i = 0; i < bytes.size() / sizeof(Bits); ++i) {
      Bits bits = 0;
      std::memcpy(&bits, bytes.data() + i * sizeof bits, sizeof bits);
      any |= (bits & infinity) == infinity ? 1 : 0;
      from_arithmetic |= bits == own ? 1 : 0;
    }
    return {any != 0, from_arithmetic != 0};
  }

  const std::array<Sorts, 3>& sorts_in(Hash piece) {
    const auto [known, is_new] = known_.try_emplace(piece);
    if (!is_new) return known->second;
    const std::string bytes = capture_->piece(piece);
    const Sorts of_floats = look_through<std::uint32_t>(bytes, formats[0]);
    // The upper half of such a double is such a float.
    return known->second = {
               of_floats, of_floats.any ? look_through<std::uint64_t>(bytes, formats[1]) : Sorts(),
               look_through<std::uint16_t>(bytes, formats[2])};
  }

  const Capture* capture_;
  std::unordered_map<Hash, std::array<Sorts, 3>> known_;
};

struct NewNans {
  std::int64_t count = 0;
  std::int64_t first = 0;  ///< Its offset in the memory.
  std::int64_t like_floats = 0;
  std::int64_t like_integers = 0;
};

/// Among the values that the launch changed. Where the type is not known, only the GPU's own NaN
/// counts.
NewNans new_nans(const Capture& capture, const Use& use, const Span& span, const FloatBits& format,
                 bool is_type_known) {
  NewNans found;
  for_each_changed_piece(capture, use, [&](std::int64_t offset, auto before, auto after) {
    for (std::size_t i = 0; i + format.size() <= after.size(); i += format.size()) {
      const std::int64_t at = offset + static_cast<std::int64_t>(i);
      const std::uint64_t bits = format.at(after, i);
      if (at < span.begin || at >= span.end || bits == format.at(before, i)) continue;
      if (is_type_known ? format.is_nan(bits) : bits == format.from_arithmetic) {
        if (!format.is_nan(format.at(before, i)) && found.count++ == 0) found.first = at;
      } else if (bits != 0) {
        const bool is_float = looks_like_float(static_cast<std::uint32_t>(bits)) ||
                              format.magnitude(bits) == format.infinity;
        ++(is_float ? found.like_floats : found.like_integers);
      }
    }
    return offset < span.end;
  });
  return found;
}

/// "argument 1, buffer 2," if a value there was NaN before the launch and stayed so.
std::optional<std::string> input_with_nan(const Capture& capture, std::size_t index,
                                          const CallArguments& arguments) {
  for (const Use* use : arguments.uses()) {
    if (use->before == 0 || use->after == 0 || capture.memory(use->memory).size == 0) continue;
    const Shape shape = shape_of(capture, index, *use);
    const auto format = std::ranges::find(formats, shape.layout.dtype, &FloatBits::dtype);
    if (format == formats.end()) continue;
    const Span span{shape.span().begin,
                    std::min(shape.span().end, reach_of(capture, capture.events[index], *use).end)};
    const std::string before = read(capture, use->before, span);
    const std::string after = read(capture, use->after, span);
    for (std::size_t i = 0; i + format->size() <= before.size(); i += format->size()) {
      if (format->is_nan(format->at(before, i)) && format->is_nan(format->at(after, i)))
        return fmt::format("{}, {},", arguments.name_of(*use),
                           capture.label(use->memory, use->offset));
    }
  }
  return std::nullopt;
}

std::string position_text(const Shape& shape, std::int64_t offset) {
  const std::optional<Int3> voxel = shape.voxel_at_offset(offset);
  if (voxel && shape.origin != Shape::Origin::size)
    return fmt::format("({}) of {}", fmt::join(*voxel, ", "), dims_text(shape.layout.dims));
  return fmt::format("index {}", (offset - shape.layout.offset) / shape.value_size());
}

std::optional<Finding> check_use(const Capture& capture, std::size_t index, const Use& use,
                                 PiecesWithNan& pieces) {
  const Event& event = capture.events[index];
  const Span reach = reach_of(capture, event, use);
  const std::optional<ElementType> declared = declared_type(capture, index, use);
  for (const FloatBits& format : formats) {
    if (declared ? declared->dtype != format.dtype : format.dtype == DType::float16) continue;
    if (!pieces.may_have_new(use, reach, format, declared.has_value())) continue;
    const NewNans found = new_nans(capture, use, reach, format, declared.has_value());
    // The GPU's float NaN has the bits of INT_MAX.
    const bool is_in_doubt = !declared && format.dtype == DType::float32;
    if (found.count == 0 || (is_in_doubt && found.like_integers > found.like_floats)) continue;
    const std::string& name = capture.kernel(event.as<KernelLaunch>()->kernel).name;
    const CallArguments arguments(capture, event);
    const Shape shape = shape_of(capture, index, use);
    Finding finding{.kind = FindingKind::new_nan,
                    .level = Level::note,
                    .event = index,
                    .text = fmt::format("{} wrote {} into {}, which is {}. The first is at {}. ",
                                        actor_of(capture, event), amount(found.count, "NaN"),
                                        capture.label(use.memory, use.offset),
                                        arguments.name_of(use), position_text(shape, found.first)),
                    .subject = use.memory,
                    .offset = use.offset,
                    .voxel = shape.voxel_at_offset(found.first)};
    if (is_in_doubt && found.like_floats == 0 && name.find("float") == std::string::npos) {
      finding.text +=
          "This assumes that it holds floats, which the capture cannot tell. As an int, such a NaN "
          "may be INT_MAX.";
    } else if (const auto input = input_with_nan(capture, index, arguments)) {
      finding.text += fmt::format("But {} already held NaN, so they may come from there.", *input);
    } else {
      finding.level = Level::warning;
      finding.text +=
          "Its inputs had none. Look for 0/0, inf - inf, 0 × inf, or the root or logarithm of a "
          "negative number.";
    }
    return finding;
  }
  return std::nullopt;
}

}  // namespace

void find_new_nans(Examination& examination) {
  const Capture& capture = examination.capture;
  // Once NaN is about, it spreads, and each further check would read all of a launch's inputs.
  constexpr int most_notes = 16;
  std::map<std::int64_t, int> notes;
  std::set<std::int64_t> done;
  PiecesWithNan pieces(capture);
  examination.for_each_event([&](std::size_t index, const Event& event) {
    if (event.as<KernelLaunch>() == nullptr || !event.was_awaited || event.has_company) return;
    const CallArguments arguments(capture, event);
    for (const Use* use : arguments.uses()) {
      if (done.contains(event.process)) return;
      if (use->before == 0 || use->after == 0 || use->before == use->after ||
          !arguments.may_write(*use))
        continue;
      const std::optional<Finding> finding = check_use(capture, index, *use, pieces);
      if (!finding) continue;
      examination.add(std::to_string(event.process), *finding);
      if (finding->level == Level::warning || ++notes[event.process] == most_notes)
        done.insert(event.process);
    }
  });
}

}  // namespace voxscope::capture
