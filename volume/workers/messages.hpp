// What a worker and its parent say to each other: a header, then values as their bytes. Both ends
// are the same program.
#pragma once

#include "base/os/process.hpp"
#include "base/wire.hpp"
#include "volume/workers/plan.hpp"

namespace voxscope {

void wire_fields(auto& wire, AxesDoubt& it) { wire(it.reason, it.other_roles); }
void wire_fields(auto& wire, Channel& it) { wire(it.name, it.colour); }
void wire_fields(auto& wire, Choice& it) { wire(it.key, it.description); }
void wire_fields(auto& wire, Diagnostic& it) { wire(it.code, it.level, it.source, it.text); }
void wire_fields(auto& wire, UnreadableFile& it) { wire(it.file, it.cause); }
void wire_fields(auto& wire, Payload& it) {
  wire(it.file, it.encoding, it.start, it.skip, it.may_go_on, it.crc);
}
void wire_fields(auto& wire, Piece& it) { wire(it.file, it.index, it.dataset, it.rescale); }
void wire_fields(auto& wire, ChunkGrid& it) { wire(it.lengths, it.chunk, it.value_size); }
void wire_fields(auto& wire, AxisSteps& it) { wire(it.centres); }
void wire_fields(auto& wire, Geometry& it) {
  wire(it.kind, it.affine, it.unit, it.is_unit_assumed, it.steps, it.stretch);
}
void wire_fields(auto& wire, Scan& it) { wire(it.layout, it.geometry); }
void wire_fields(auto& wire, MissingValues& it) { wire(it.markers, it.least_valid, it.most_valid); }
/// Those of workers have 32 bits.
template <bool Writing>
void wire_fields(Wire<Writing>& wire, LabelTable& table) {
  std::size_t count = table.size();
  wire(count);
  for (auto next = table.begin(); count > 0; --count) {
    auto [label, entry] = Writing ? std::pair<std::int64_t, LabelEntry>(*next++)
                                  : std::pair<std::int64_t, LabelEntry>();
    wire(label, entry.name, entry.colour);
    if (!Writing) table[label] = entry;
  }
}
void wire_fields(auto& wire, Times& it) { wire(it.values, it.unit); }
void wire_fields(auto& wire, Volume& it) {
  wire(it.name, it.layout, it.scale, it.missing, it.geometry, it.files, it.notices, it.choices,
       it.axes, it.axes_doubt, it.meaning, it.channels, it.is_complex, it.is_column_major,
       it.pyramid, it.segments.table, it.segments.masks, it.times, it.vector_axes,
       it.is_lowest_white);
}
void wire_fields(auto& wire, PlannedLevel& it) {
  wire(it.array.grid, it.array.pieces, it.scale, it.offset);
}
void wire_fields(auto& wire, SegmentRun& it) { wire(it.first, it.count, it.label); }
void wire_fields(auto& wire, Plan& it) {
  wire(it.grid, it.pieces, it.volume, it.coarser, it.payloads, it.runs);
}

}  // namespace voxscope

namespace voxscope::workers {

/// Starts a worker. The number is the version of these messages.
inline constexpr std::string_view start_argument = "--reader-worker=6";
inline constexpr int socket_number = 3;
inline constexpr int memory_number = 4;

/// Whether main() has called serve_if_worker(), without which a worker would run the whole program.
bool can_start();

enum class MessageKind : std::uint8_t {
  // To a worker:
  plan_it,    ///< format, path, dataset, level, unreadable files, scan
  decode_it,  ///< format, piece, grid, chunk
  // From it:
  scanning,  ///< file, fraction
  planned,   ///< plan
  decoded,
  refused,        ///< diagnostic
  choice_needed,  ///< message, choices
  // From it, as it ends:
  too_much_memory,
  too_much_time,
  out_of_memory
};

struct MessageHeader {
  MessageKind kind;
  std::uint64_t size;
};

/// Returns false if the other end has gone. It allocates nothing.
inline bool send(int socket, MessageKind kind, std::string_view content = {}) {
  const MessageHeader header{.kind = kind, .size = content.size()};
  return send_all(socket, {reinterpret_cast<const char*>(&header), sizeof header}) &&
         send_all(socket, content);
}

template <class... Values>
std::string pack(Values... values) {
  return Wire<true>()(values...).bytes();
}

struct WorkerMessage {
  MessageKind kind;
  std::vector<char> content;
  Wire<false> unpack{{content.data(), content.size()}};
};

/// Waits for the next one. Empty if the other end has gone.
inline std::optional<WorkerMessage> receive(int socket) {
  MessageHeader header{};
  if (!receive_all(socket, {reinterpret_cast<char*>(&header), sizeof header})) return std::nullopt;
  std::vector<char> content(header.size);
  if (!receive_all(socket, content)) return std::nullopt;
  return WorkerMessage{.kind = header.kind, .content = std::move(content)};
}

}  // namespace voxscope::workers
