#include "app/views/sampled_image.hpp"

#include <algorithm>

#include "render/window_copy.hpp"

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

void Canvas::show(Presenter& presenter, const Presentation& look,
                  const std::array<const SampledImage*, 3>& inputs, const Area& area) {
  std::array<std::uint64_t, 3> versions{};
  std::array<unsigned, 3> names{};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] == nullptr) continue;
    versions[i] = inputs[i]->version();
    names[i] = inputs[i]->image().name();
  }
  if (look != look_ || versions != versions_) presenter.present(look, names, colours_);
  look_ = look;
  versions_ = versions;
  const dvec2 corner = Area{}.to_pixel({area.low.x, ImGui::GetIO().DisplaySize.y - area.high().y});
  gl::WindowCopy copy{.texture = colours_.name(),
                      .left = static_cast<int>(std::lround(corner.x)),
                      .bottom = static_cast<int>(std::lround(corner.y)),
                      .width = look.width,
                      .height = look.height};
  ImGui::GetWindowDrawList()->AddCallback(
      [](const ImDrawList* /*list*/, const ImDrawCmd* command) {
        gl::WindowCopy queued;
        std::memcpy(&queued, command->UserCallbackData, sizeof queued);
        queued.run();
      },
      &copy, sizeof copy);
}

Range in_result_units(const Range& real, const VoxelView& view, ReadMode read_mode) {
  const ValueScale scale = result_scale(view, read_mode);
  return {.low = scale.stored(real.low), .high = scale.stored(real.high)};
}

}  // namespace voxscope
