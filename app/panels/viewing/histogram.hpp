#pragma once

#include "volume/analysis/statistics.hpp"

namespace voxscope {

/// Starts an ImPlot plot of the histogram, with y from 0 to 1. If it returns true, call
/// ImPlot::EndPlot(). The axis shows `wanted` too, and holds still while the mouse is down.
bool begin_histogram(const char* id, const Statistics& statistics, const Range& wanted,
                     float height);

/// For the axis of any plot, since ImPlot's own fitting lags a frame behind.
Range finite_range(std::vector<double> values);

}  // namespace voxscope
