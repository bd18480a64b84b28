// The keys of a scene file, and their bounds. One list serves for reading and for writing:
// `visit(key, field)` or `visit(key, field, least, most)`, where bounds hold for every number
// inside.
#pragma once

#include "scene/scene.hpp"
#include "scene/world.hpp"

namespace voxscope {

inline constexpr double any_size = 0x1p62;

void fields(auto& visit, RawLayout& raw) {
  visit("dims", raw.dims, 1, max_axis_length);
  visit("dtype", raw.dtype);
  visit("byte_order", raw.byte_order);
  visit("offset", raw.offset, 0, any_size);
  visit("axis_order", raw.axis_order);
  visit("row_pitch", raw.row_pitch, 0, any_size);
  visit("slice_pitch", raw.slice_pitch, 0, any_size);
  visit("record_stride", raw.record_stride, 0, any_size);
  visit("field_offset", raw.field_offset, 0, any_size);
  visit("frames", raw.frames, 1, any_size);
  visit("allow_extra_bytes", raw.allow_extra_bytes);
}

void fields(auto& visit, InlineVolume& volume) {
  visit("dims", volume.dims, 1, max_inline_voxels);
  visit("dtype", volume.dtype);
  visit("components", volume.components, 1, 4);
  visit.unbounded("values", volume.values);
}

void fields(auto& visit, Source& source) {
  visit("path", source.path);
  visit("dataset", source.dataset);
  visit("raw", source.raw);
  visit("inline", source.values);
  visit("axes", source.axes);
  visit("derived", source.derived);
  visit("level", source.level, 0, 63);
}

void fields(auto& visit, MipSettings& mip) {
  visit("filter", mip.filter);
  visit("lod", mip.lod);
  visit("bias", mip.bias);
  visit("min_level", mip.min_level);
  visit("max_level", mip.max_level);
}

void fields(auto& visit, Sampler& sampler) {
  visit("kind", sampler.kind);
  visit("channels", sampler.channels, 1, 4);
  visit("filter", sampler.filter);
  visit("address", sampler.address);
  visit("normalized", sampler.normalized);
  visit("read_mode", sampler.read_mode);
  visit.unbounded("border", sampler.border);
  visit("border_as_integer", sampler.border_as_integer);
  visit("units", sampler.units);
  visit("half_texel_offset", sampler.half_texel_offset);
  visit("interpolation", sampler.interpolation);
  visit.unbounded("other_borders", sampler.other_borders);
  visit("mip", sampler.mip);
  visit("gathered", sampler.gathered, 0, 3);
  visit("pitch", sampler.pitch, 0, any_size);
}

void fields(auto& visit, LaunchSettings& launch) {
  visit("block", launch.block, 0, max_dim3);
  visit("grid", launch.grid, 0, max_dim3);
}

void fields(auto& visit, VolumeLaunch& launch) {
  visit("enabled", launch.enabled);
  fields(visit, launch.launch);
  visit("loop", launch.loop);
  visit("guarded", launch.guarded);
  visit("extent", launch.extent, 1, max_launch_extent);
  visit("shared_bytes", launch.shared_bytes, 0, any_size);
  visit("tint_written", launch.tint_written);
  visit("outlines", launch.outlines);
}

void fields(auto& visit, Box& box) {
  visit("first", box.first, -farthest, farthest);
  visit("last", box.last, -farthest, farthest);
}

void fields(auto& visit, Sphere& sphere) {
  visit("centre", sphere.centre, -farthest, farthest);
  visit("radius", sphere.radius, 0, 1e100);
}

void fields(auto& visit, Markup& markup) {
  visit("name", markup.name);
  visit("ruler", markup.ruler, -farthest, farthest);
  visit("box", markup.box);
  visit("sphere", markup.sphere);
}

void fields(auto& visit, FigureSettings& figure) {
  visit("size", figure.size, 1, max_figure_side);
  visit("millimetres", figure.millimetres, 1, most_millimetres);
  visit("dpi", figure.dpi, least_dpi, most_dpi);
  visit("background", figure.background, 0, 1);
  visit("scale_bar", figure.scale_bar);
  visit("colour_bar", figure.colour_bar);
  visit("letters", figure.letters);
  visit("crosshair", figure.crosshair);
  visit("positions", figure.positions);
  visit("label_key", figure.label_key);
  visit("time_stamp", figure.time_stamp);
  visit("rulers", figure.rulers);
  visit("movie", figure.movie);
  visit("steps", figure.steps, 1, max_movie_steps);
  visit("rate", figure.rate, 0.1, 240);
}

void fields(auto& visit, ViewSettings& view) {
  visit("arrangement", view.arrangement);
  visit("axis", view.axis, 0, 2);
  visit("orientation", view.orientation);
  visit("crosshair", view.crosshair, -farthest, farthest);
  visit("zoom", view.zoom, least_zoom, most_zoom);
  visit("pan", view.pan, -farthest, farthest);
  visit("tilt", view.tilt, -180, 180);
  visit("show_outside", view.show_outside);
  visit("between_slices", view.between_slices);
  visit("texel_grid", view.texel_grid);
  visit("annotations", view.annotations);
  visit("slab_layers", view.slab_layers, 1, max_slab_layers);
  visit("slab_mode", view.slab_mode);
  visit("montage_tiles", view.montage_tiles, 2, most_montage_tiles);
  visit("split", view.split, 0, 1);
  visit("play_rate", view.play_rate, 0.1, 1000);
}

void fields(auto& visit, Range& range) {
  visit("low", range.low);
  visit("high", range.high);
}

void fields(auto& visit, Contrast& contrast) {
  visit("window", contrast.window);
  visit("map", contrast.map);
  visit("tint", contrast.tint, 0, 1);
  visit("inverted", contrast.inverted);
  visit("centred", contrast.centred);
  visit("logarithmic", contrast.logarithmic);
  visit("gamma", contrast.gamma, 0.1, 10);
  visit("threshold", contrast.threshold);
}

void fields(auto& visit, Float3& point) {
  visit.unbounded("x", point.x);
  visit.unbounded("y", point.y);
  visit.unbounded("z", point.z);
}

void fields(auto& visit, ProbeSettings& probe) {
  visit("pinned", probe.pinned);
  visit("coordinate", probe.coordinate);
  visit("plot_axis", probe.plot_axis, 0, 2);
  visit("plot_texels", probe.plot_texels, 0.01, 1000);
}

void fields(auto& visit, Camera& camera) {
  visit("yaw", camera.yaw, -180, 180);
  visit("pitch", camera.pitch, -90, 90);
  visit("zoom", camera.zoom, least_zoom, most_zoom);
  visit("pan", camera.pan, -farthest, farthest);
  visit("perspective", camera.perspective);
}

void fields(auto& visit, TransferPoint& point) {
  visit("value", point.value);
  visit("opacity", point.opacity, 0, 1);
  visit("colour", point.colour, 0, 1);
}

void fields(auto& visit, Rendering& rendering) {
  visit("mode", rendering.mode);
  visit("camera", rendering.camera);
  visit("shaded", rendering.shaded);
  visit("shadows", rendering.shadows);
  visit("step", rendering.step, 0.1, 2);
  visit("clip", rendering.clip);
  visit("crop", rendering.crop);
  visit("slices", rendering.slices);
}

void fields(auto& visit, RecordField& field) {
  visit("name", field.name);
  visit("dtype", field.dtype);
  visit("count", field.count, 1, max_record_index);
}

void fields(auto& visit, StructLoop& record) {
  visit("fields", record.fields);
  visit("first_index", record.first_index, 0, max_record_index);
  visit("last_index", record.last_index, 0, max_record_index);
  visit("copy_bytes", record.copy_bytes, 0, any_size);
}

void fields(auto& visit, Placement& placement) {
  visit("alignment", placement.alignment);
  visit("spacing", placement.spacing, least_spacing, 1 / least_spacing);
  visit("unit", placement.unit);
}

void fields(auto& visit, GivenColour& given) {
  visit("label", given.label, INT64_MIN, UINT64_MAX);
  visit("colour", given.colour, 0, 1);
}

void fields(auto& visit, LabelSettings& labels) {
  visit("fill", labels.fill);
  visit("only", labels.only, INT64_MIN, UINT64_MAX);
  visit("hidden", labels.hidden, INT64_MIN, UINT64_MAX);
  visit("colours", labels.colours);
  visit("table", labels.table);
  visit("are_masks", labels.are_masks);
}

void fields(auto& visit, Material& material) {
  visit("preset", material.preset);
  visit("transfer", material.transfer);
  visit("iso_value", material.iso_value);
  visit("opacity", material.opacity, 0, 1);
  visit("edges", material.edges, 0, 1);
}

void fields(auto& visit, VectorSettings& vectors) {
  visit("style", vectors.style);
  visit("axes", vectors.axes);
  visit("spacing", vectors.spacing, least_vector_spacing, most_vector_spacing);
  visit("length", vectors.length, 0.1, 10);
  visit("colour", vectors.colour, 0, 1);
}

void fields(auto& visit, Layer& layer) {
  visit("source", layer.source);
  visit("reinterpretation", layer.reinterpretation);
  visit("component", layer.component, 0, any_size);
  visit("held_frame", layer.held_frame, 0, any_size);
  visit("name", layer.name);
  visit("placement", layer.placement);
  visit("sampler", layer.sampler);
  visit("mip_files", layer.mip_files);
  visit("visible", layer.visible);
  visit("opacity", layer.opacity, 0, 1);
  visit("blend", layer.blend);
  visit("twin", layer.twin);
  visit("contrast", layer.contrast);
  visit("is_labels", layer.is_labels);
  visit("labels", layer.labels);
  visit("material", layer.material);
  visit("vectors", layer.vectors);
}

void fields_of_every_version(auto& visit, Scene& scene) {
  visit("frame", scene.frame, 0, any_size);
  visit("watch", scene.watch);
  visit("slice_launch", scene.slice_launch);
  visit("slice_outlines", scene.slice_outlines);
  visit("volume_launch", scene.volume_launch);
  visit("view", scene.view);
  visit("markups", scene.markups);
  visit("probe", scene.probe);
  visit("record", scene.record);
}

void fields(auto& visit, Scene& scene) {
  visit("layers", scene.layers);
  visit("chosen", scene.chosen, 0, max_layers - 1);
  visit("reference", scene.reference, 0, max_layers - 1);
  visit("rendering", scene.rendering);
  visit("figure", scene.figure);
  fields_of_every_version(visit, scene);
}

}  // namespace voxscope
