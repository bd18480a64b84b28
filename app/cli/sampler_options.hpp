// The options that describe a texture. A header, so that only parse.cpp compiles CLI11.
#pragma once

#include "app/cli/adder.hpp"
#include "scene/files/documents.hpp"

namespace voxscope {

inline void add_sampler_options(CLI::App& app, Options& options) {
  using namespace option_values;
  const Adder sampling(app, "SAMPLING");
  sampling.choice<BackendChoice>("--backend", options.backend, "Where to sample");
  sampling.choice<Filter>("--filter", options.filter, "filterMode");
  sampling.value("--address", "MODE[,MODE,MODE]", options.address, read_address,
                 "addressMode: wrap, clamp, mirror or border");
  sampling.flag("--normalized", options.normalized, "normalizedCoords");
  sampling.choice<ReadMode>("--read-mode", options.read_mode,
                            "readMode; by default whichever the filter needs");
  sampling.value("--border", "VALUE[,...]", options.border, list_up_to(4, read_argument),
                 "borderColor: one for each channel, or one for all");
  sampling.value("--block", "x,y,z", options.block, read_dim3, "Threads in a block");
  sampling.value("--grid", "x,y,z", options.grid, read_dim3,
                 "Blocks in the grid; by default just enough");
}

inline void add_kind_options(CLI::App& app, Options& options) {
  using namespace option_values;
  const Adder add(app, "KIND OF TEXTURE");
  add.value("--kind", "KIND", options.kind, read_name<TextureKind>,
            fmt::format("{}", fmt::join(names_of<TextureKind>, ", ")));
  add.value("--channels", "1|2|4", options.channels, between(1, 4),
            "In a texel; with --kind, by default as many as the file has");
  add.value("--pitch", "BYTES", options.pitch, between<std::int64_t>(1, max_dim3),
            "Of pitch2d; by default cudaMallocPitch's");
  add.add(
         "--mip", "FILE",
         [&options](const std::string& file) {
           options.mip_files.push_back(source_path_for(file));
         },
         "The next mipmap level; may be repeated. Without it, the levels are built")
      ->take_all();
  add.choice<Filter>("--mip-filter", options.mip_filter, "mipmapFilterMode");
  add.value("--lod", "LEVEL", options.lod, read_finite,
            "The level of detail, where no coordinate gives it");
  add.value("--lod-bias", "LEVELS", options.lod_bias, read_finite, "mipmapLevelBias");
  add.value("--lod-clamp", "MIN,MAX", options.lod_clamp, list_of<2>(read_finite),
            "minMipmapLevelClamp and maxMipmapLevelClamp");
}

}  // namespace voxscope
