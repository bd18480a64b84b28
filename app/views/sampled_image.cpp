#include "app/views/sampled_image.hpp"

#include <algorithm>

namespace voxscope {
namespace {

dvec2 pixel_density() {
  const ImVec2 density = ImGui::GetIO().DisplayFramebufferScale;
  return {density.x, density.y};
}

}  // namespace

void SampledImage::replace(int width, int height) {
  shared_.reset();
  image_ = gl::Image(gl::Image::Format::bits, width, height);
}

void SampledImage::resize(int width, int height) {
  if (!image_.has_size(width, height)) replace(width, height);
}

SharedImage* SampledImage::shared_with(Backend& gpu) {
  try {
    if (!shared_ && sharing_failure_.empty()) shared_ = gpu.share(image_.name());
  } catch (const BackendError& error) {
    sharing_failure_ = error.what();
  }
  return shared_.get();
}

void SampledImage::draw(int width, int height, Resident& resident, Backends& backends,
                        const Draw& kernel) {
  resize(width, height);
  resident.use([&](Texture& texture) {
    route_.clear();
    if (!resident.is_on_gpu() && shared_) {
      // After a failure CUDA may still hold the texture, so GL gets a new one.
      replace(width, height);
    }
    if (SharedImage* shared = resident.is_on_gpu() ? shared_with(backends.best()) : nullptr) {
      try {
        milliseconds_ = kernel(texture, {.shared = shared});
        route_ = "interop";
        return;
      } catch (const BackendError& error) {
        if (error.is_sticky) throw;
        sharing_failure_ = error.what();
        replace(width, height);
      }
    }
    host_.resize(static_cast<std::size_t>(width) * static_cast<std::size_t>(height));
    milliseconds_ = kernel(texture, {.host = host_});
    image_.upload(host_);
    if (resident.is_on_gpu()) route_ = "copied through the host: " + sharing_failure_;
  });
  stamp_ = resident.stamp();
  ++version_;
}

void SampledImage::sample(const SliceJob& job, Resident& resident, Backends& backends) {
  if (job == job_ && is_of(resident)) return;
  job_ = job;
  draw(job.width, job.height, resident, backends,
       [&](Texture& texture, const ImageTarget& target) { return texture.slice(job, target); });
}

void SampledImage::assign(int width, int height, std::span<const std::uint32_t> pixels,
                          double milliseconds) {
  if (shared_) replace(width, height);
  resize(width, height);
  image_.upload(pixels);
  milliseconds_ = milliseconds;
  route_.clear();
  ++version_;
}

dvec2 Area::pixels() const {
  const dvec2 exact = dvec2(size.x, size.y) * pixel_density();
  return {std::max(1.0, std::round(exact.x)), std::max(1.0, std::round(exact.y))};
}

dvec2 Area::to_pixel(ImVec2 point) const {
  return dvec2(point.x - low.x, point.y - low.y) * pixel_density();
}

ImVec2 Area::to_screen(const dvec2& pixel) const {
  // Far points are pulled in, since Dear ImGui's floats would lose them.
  const auto near = [](double value) {
    return static_cast<float>(std::fmax(-1e6, std::fmin(value, 1e6)));
  };
  const dvec2 offset = pixel / pixel_density();
  return low + ImVec2(near(offset.x), near(offset.y));
}

Painting painting_of(const Presentation& look, const std::array<const SampledImage*, 3>& inputs,
                     const Area& area) {
  const dvec2 corner = Area{}.to_pixel({area.low.x, ImGui::GetIO().DisplaySize.y - area.high().y});
  Painting painting{.look = look,
                    .input_width = inputs[0]->image().width(),
                    .input_height = inputs[0]->image().height(),
                    .left = static_cast<int>(std::lround(corner.x)),
                    .bottom = static_cast<int>(std::lround(corner.y))};
  std::ranges::transform(inputs, painting.inputs.begin(), [](const SampledImage* input) {
    return input == nullptr ? 0 : input->image().name();
  });
  return painting;
}

void paint_in_panel(Presenter& presenter, const Painting& painting) {
  struct Order {
    Presenter* presenter;
    Painting painting;
  } order{&presenter, painting};
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddCallback(
      [](const ImDrawList* /*list*/, const ImDrawCmd* command) {
        Order queued{};
        std::memcpy(&queued, command->UserCallbackData, sizeof queued);
        queued.presenter->paint(queued.painting);
      },
      &order, sizeof order);
  list.AddCallback(ImDrawCallback_ResetRenderState, nullptr);
}

Range in_result_units(const Range& real, const VoxelView& view, ReadMode read_mode) {
  const ValueScale scale = result_scale(view, read_mode);
  return {.low = scale.stored(real.low), .high = scale.stored(real.high)};
}

}  // namespace voxscope
