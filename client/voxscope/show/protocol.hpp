// What a program and its viewer tell each other. They are on one machine, so structs go as they
// are.
//
// Messages go over a socket pair, and are rare. Arrays go through slots in shared memory: the
// program fills one and rings a bell, and the viewer copies what is finished. Neither
// ever waits for the other.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "voxscope/texture_unit/kind.hpp"

namespace voxscope::live {

inline constexpr std::uint32_t wire_version = 1;

/// `voxscope --live` finds the socket and the bell, an eventfd, under these numbers.
inline constexpr int socket_number = 3;
inline constexpr int bell_number = 4;

inline constexpr std::size_t most_layers = 16;
inline constexpr std::size_t most_axes = 8;
inline constexpr std::int64_t longest_axis = std::int64_t{1} << 23;
inline constexpr std::size_t longest_name = 127;
inline constexpr std::size_t longest_text = 4096;
/// One for the viewer to read, the newest that is finished, and one to write.
inline constexpr std::size_t least_slots = 3;
/// Small arrays get more while the viewer is behind, so that it misses none.
inline constexpr std::size_t slots_a_program = 126;
/// The first bad update and the one before it keep theirs. A GPU, which the program runs ahead of,
/// has two more for them. Those come last, so a viewer that sees an update end also sees them.
inline constexpr std::size_t first_keeper = slots_a_program + 2;
inline constexpr std::size_t slots_a_layer = first_keeper + 2;
inline constexpr std::uint32_t usual_history = 500;
inline constexpr std::uint32_t longest_history = 100'000;

enum class Labels : std::uint8_t { by_their_look, no, yes };

/// How an array or a file is to be shown. Texts end in a zero.
struct Look {
  std::array<double, 3> spacing{};  ///< Along x, y and z. Zeros if it is not known.
  std::array<char, longest_name + 1> name{};
  std::array<char, most_axes + 1> axes{};  ///< Their roles. Empty: guess them.
  Labels labels = Labels::by_their_look;
  std::uint8_t is_update = 1;  ///< Otherwise it has nothing to do with the last one of its name.
  std::array<std::uint8_t, 5> unused{};
};

inline bool is_usable_spacing(const std::array<double, 3>& spacing) {
  const auto is_usable = [](double step) { return step >= 1e-12 && step <= 1e12; };
  return spacing == std::array<double, 3>{} ||
         std::all_of(spacing.begin(), spacing.end(), is_usable);
}

struct ValueType {
  /// NumPy's letter, one of u, i, f, b and c; or B for bfloat16.
  char kind = 'f';
  std::uint8_t size = 4;
  std::uint8_t is_big_endian = 0;
};

constexpr bool is_known(const ValueType& type) {
  const auto size_is = [&](int least, int most) {
    return type.size >= least && type.size <= most && (type.size & (type.size - 1)) == 0;
  };
  switch (type.kind) {
    case 'u':
    case 'i': return size_is(1, 8);
    case 'f': return size_is(2, 16);
    case 'c': return size_is(4, 32);
    case 'b': return type.size == 1;
    case 'B': return type.size == 2 && type.is_big_endian == 0;
    default: return false;
  }
}

using TextureKind = texture_unit::Kind;
inline constexpr TextureKind no_texture{255};

/// A texture object's descriptor. Modes have CUDA's numbers.
struct TextureSettings {
  TextureKind kind = no_texture;
  std::uint8_t filter = 0;
  std::array<std::uint8_t, 3> address{};
  std::uint8_t has_normalized_coordinates = 0;
  std::uint8_t reads_integers = 0;
  std::uint8_t mip_filter = 0;
  std::array<float, 4> border{};
  float mip_bias = 0;
  float min_level = 0;
  float max_level = 0;
  std::uint32_t pitch = 0;
};

enum class Caveat : std::uint8_t { none, type_is_assumed, texture_is_not_modelled };

struct Description {
  Look look;
  ValueType type;
  std::uint8_t rank = 0;
  std::uint8_t levels = 1;  ///< Further mipmap levels follow, packed. The axes are then zyxc.
  Caveat caveat = Caveat::none;
  std::array<std::uint8_t, 2> unused{};
  std::array<std::int64_t, most_axes> lengths{};
  /// In bytes. The values lie without gaps, but the axes may be in any order.
  std::array<std::int64_t, most_axes> strides{};
  TextureSettings texture;
};

/// Where an update stands in its run. All zeros are sound.
struct Stamp {
  std::int64_t step_offset = 0;  ///< Its step is its number less 1, plus this.
  double time = 0;
  /// The number of the first update with more NaN and infinities than the one before; 0 for none.
  std::uint64_t first_bad = 0;
  std::uint32_t run = 0;      ///< It changes with each array that is no update.
  std::uint32_t history = 0;  ///< How many updates to keep; 0 for the usual number.
  std::uint8_t has_time = 0;
  std::uint8_t had_some_before = 0;  ///< The update before that bad one.
  std::array<std::uint8_t, 6> unused{};
};

/// The start of a slot's memory file, which is sealed against shrinking. A layer's updates are
/// numbered from 1. The values follow at `values_offset`, unless they are in a buffer on the GPU.
struct SlotHeader {
  /// Twice the number of the update that is written here, and 1 more while the viewer reads it.
  /// Each side takes the slot by comparing and swapping this.
  std::atomic<std::uint64_t> claim;
  /// That number once all of it is there. A GPU writes it too.
  std::atomic<std::uint64_t> finished;
  Description description;
  Stamp stamp;
  std::atomic<std::uint64_t> taken;  ///< The number of the last update that the viewer has read.
  std::uint64_t not_finite;          ///< How many NaN and infinities a GPU has counted.
};
inline constexpr std::int64_t values_offset = 1 << 16;

// NOLINTNEXTLINE(performance-enum-size): its size is part of the wire format.
enum class MessageType : std::uint32_t {
  // To the viewer.
  add_slot,    ///< With its memory file, and any GPU buffer. It replaces one of its number.
  open_file,   ///< The text is the path, and `number` that of the update.
  screenshot,  ///< The text is the path. The answer has the same `number`.
  close,
  /// The text is a JSON list of changes to a scene's layer, for update `number` and later ones.
  set_look,
  // From the viewer.
  started = 100,  ///< If it serves a browser, the text is its URL and a line of advice.
  problem,
  saved,  ///< The text is empty, or says why not.
  cannot_read_gpu
};

/// Any text follows it in the same packet.
struct Message {
  std::uint32_t version = wire_version;  ///< It comes first in every version.
  MessageType type = MessageType::close;
  std::uint32_t layer = 0;
  std::uint32_t text_size = 0;
  std::uint64_t number = 0;
  std::int64_t gpu_bytes = 0;  ///< The size of a slot's GPU buffer.
  Look look;                   ///< Of a file.
};

// A change to any of these needs a new version. A slot's header may grow at its end.
static_assert(sizeof(Message) == 200 && sizeof(Description) == 344 &&
              offsetof(SlotHeader, stamp) == 360);
static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

}  // namespace voxscope::live
