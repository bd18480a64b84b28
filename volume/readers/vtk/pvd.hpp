#pragma once

#include "volume/series/series.hpp"

namespace voxscope {

/// ParaView's list of files and their times. Steps are numbered from 0. Throws InputError.
Series read_pvd(const Path& path);

}  // namespace voxscope
