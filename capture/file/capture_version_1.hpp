// Captures of version 1 have no tags and no lengths, so these lists are frozen. A field that is
// added to a record keeps its default in such a capture.
#pragma once

#include "capture/file/records.hpp"

namespace voxscope {
using Version1Wire = Wire<false, WireLayout::capture_1>;
}

namespace voxscope::texture_unit {
inline void wire_fields(Version1Wire& wire, Descriptor& it) {
  wire(it.filter, it.address, it.normalized, it.read_mode, it.border, it.other_borders,
       it.mip_filter, it.mip_bias, it.min_level, it.max_level);
}
}  // namespace voxscope::texture_unit

namespace voxscope::capture {

inline void wire_fields(Version1Wire& wire, TexelFormat& it) { wire(it.type, it.channels); }
inline void wire_fields(Version1Wire& wire, Memory& it) {
  wire(it.id, it.kind, it.address, it.size, it.extent, it.pitch, it.format, it.levels,
       it.is_layered, it.is_cube_map, it.is_marked, it.name);
}
inline void wire_fields(Version1Wire& wire, TextureObject& it) {
  wire(it.id, it.handle, it.is_surface, it.backing, it.memory, it.level, it.offset, it.format,
       it.extent, it.pitch, it.descriptor, it.is_modelled);
}
inline void wire_fields(Version1Wire& wire, Kernel::Parameter& it) { wire(it.offset, it.size); }
inline void wire_fields(Version1Wire& wire, Kernel& it) {
  wire(it.id, it.name, it.parameters, it.most_threads, it.most_shared_bytes);
}
inline void wire_fields(Version1Wire& wire, Site::Frame& it) { wire(it.module, it.address); }
inline void wire_fields(Version1Wire& wire, Site& it) {
  wire(it.id, it.frames, it.file, it.line, it.text);
}
inline void wire_fields(Version1Wire& wire, MemoryPiece& it) { wire(it.hash, it.bytes); }
inline void wire_fields(Version1Wire& wire, Content& it) { wire(it.hash, it.pieces); }
inline void wire_fields(Version1Wire& wire, Use& it) {
  wire(it.route, it.argument, it.byte, it.memory, it.offset, it.texture, it.before, it.after);
}
inline void wire_fields(Version1Wire& wire, Side& it) {
  wire(it.place, it.address, it.memory, it.offset, it.level, it.origin, it.pitch, it.rows);
}
inline void wire_fields(Version1Wire& wire, Unwritten& it) {
  wire(it.bytes, it.out_of, it.first, it.runs, it.longest_run);
}
inline void wire_fields(Version1Wire& wire, TracedFetch& it) {
  Arguments& at = it.arguments;
  wire(it.handle, it.function, it.block, it.thread, at.x, at.y, at.z, at.index, at.lod, it.width,
       it.result);
}
inline void wire_fields(Version1Wire& /*wire*/, UnfollowedCall& /*call*/) {}
inline void wire_fields(Version1Wire& wire, Allocation& it) { wire(it.memory); }
inline void wire_fields(Version1Wire& wire, Release& it) { wire(it.memory); }
inline void wire_fields(Version1Wire& wire, TextureCreation& it) { wire(it.texture); }
inline void wire_fields(Version1Wire& wire, TextureDestruction& it) { wire(it.texture); }
inline void wire_fields(Version1Wire& wire, Copy& it) {
  wire(it.from, it.to, it.extent, it.unwritten);
}
inline void wire_fields(Version1Wire& wire, Fill& it) { wire(it.to, it.extent, it.value); }
inline void wire_fields(Version1Wire& wire, KernelLaunch& it) {
  wire(it.kernel, it.grid, it.block, it.shared_bytes, it.arguments, it.fetches);
}
inline void wire_fields(Version1Wire& wire, Failure& it) { wire(it.code, it.name); }
inline void wire_fields(Version1Wire& wire, Event& it) {
  wire(it.call, it.process, it.thread, it.stream, it.site, it.details, it.uses, it.refusal,
       it.fault, it.was_awaited, it.has_company, it.is_in_graph);
}
inline void wire_fields(Version1Wire& /*wire*/, BadAccess& /*later*/) { throw GarbledBytes(); }
inline void wire_fields(Version1Wire& /*wire*/, Ordering& /*later*/) { throw GarbledBytes(); }
inline void wire_fields(Version1Wire& /*wire*/, NanReplay& /*later*/) { throw GarbledBytes(); }
inline void wire_fields(Version1Wire& /*wire*/, TouchReplay& /*later*/) { throw GarbledBytes(); }
inline void wire_fields(Version1Wire& wire, ErrorCheck& it) { wire(it.code); }
inline void wire_fields(Version1Wire& wire, Gap& it) { wire(it.kind, it.detail); }
inline void wire_fields(Version1Wire& wire, Settings& it) {
  wire(it.budget, it.skip, it.count, it.kernels, it.marks);
}
inline void wire_fields(Version1Wire& wire, ProgramRun& it) {
  wire(it.command, it.settings, it.status, it.signal);
}

}  // namespace voxscope::capture
