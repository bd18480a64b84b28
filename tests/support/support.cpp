#include "tests/support/support.hpp"

#include <zlib.h>

#include <fstream>
#include <map>

#include "cpu/batch_sampler.hpp"
#include "cpu/cpu_backend.hpp"
#include "cuda/cuda_backend.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/writers.hpp"

namespace voxscope::test {

std::string Folder::write(const std::string& name, std::string_view content) const {
  create_directories((path() / name).parent_path());
  std::ofstream(path() / name, std::ios::binary) << content;
  return path() / name;
}

std::string read_file(const Path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

std::string gzipped(std::string_view content) {
  const Folder folder;
  gzFile file = gzopen((folder / "packed").c_str(), "wb");
  gzwrite(file, content.data(), static_cast<unsigned>(content.size()));
  gzclose(file);
  return read_file(folder / "packed");
}

Path source_path(const std::string& relative) {
  // The tests may have been copied to another machine, and be run from a checkout there.
  return (exists(Path(VOXSCOPE_SOURCE_DIR) / "tests") ? Path(VOXSCOPE_SOURCE_DIR)
                                                      : std::filesystem::current_path()) /
         relative;
}

Volume volume_of(const Int3& dims, DType dtype,
                 const std::function<double(const Int3&)>& value_at) {
  std::vector<double> values(static_cast<std::size_t>(voxel_count(dims)));
  std::int64_t index = 0;
  for (double& value : values) value = value_at(voxel_at(dims, index++));
  return make_volume(dims, dtype, values);
}

Volume counting_volume(const Int3& dims, DType dtype, double first) {
  return volume_of(dims, dtype, [&](const Int3& at) {
    return first + static_cast<double>(linear_index(dims, at));
  });
}

std::string npy_of(const Volume& volume) {
  const auto [x, y, z] = volume.layout.dims;
  return encode_npy(volume.storage->bytes(), volume.layout.dtype, {z, y, x});
}

std::string nifti_of(const Volume& volume, const Affine& affine) {
  std::string header(352, '\0');
  const auto put = [&](std::size_t at, DType type, auto value) {
    store(reinterpret_cast<std::byte*>(&header[at]), type, value);
  };
  put(0, DType::int32, 348);
  put(40, DType::int16, 3);
  const std::map<DType, int> codes{
      {DType::uint8, 2}, {DType::int16, 4}, {DType::float32, 16}, {DType::uint16, 512}};
  put(70, DType::int16, codes.at(volume.layout.dtype));
  put(108, DType::float32, 352);
  put(254, DType::int16, 1);
  for (std::size_t i = 0; i < 3; ++i) {
    put(42 + 2 * i, DType::int16, volume.layout.dims[i]);
    put(80 + 4 * i, DType::float32, std::hypot(affine[0][i], affine[1][i], affine[2][i]));
    for (std::size_t j = 0; j < 4; ++j) put(280 + 16 * i + 4 * j, DType::float32, affine[i][j]);
  }
  return header.replace(344, 3, "n+1").append(volume.storage->text());
}

Volume open(const Source& source) {
  Progress unwatched;
  return open_volume(source, unwatched);
}

std::vector<double> values_of(const VoxelView& view) {
  std::vector<double> values(static_cast<std::size_t>(voxel_count(view.dims())));
  std::int64_t index = 0;
  for (double& value : values) value = view.real(voxel_at(view.dims(), index++));
  return values;
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

std::vector<std::string> texts_of(const Diagnostics& diagnostics) {
  std::vector<std::string> texts;
  std::ranges::transform(diagnostics, std::back_inserter(texts), &Diagnostic::full_text);
  return texts;
}

ChildProcess spawn(const std::vector<std::string>& command, const std::string& out,
                   const std::string& error) {
  return ChildProcess(
      {.command = command,
       .descriptors = {{1, open_for_writing(out).get()}, {2, open_for_writing(error).get()}}});
}

Finished run(const std::vector<std::string>& command) {
  const Folder folder;
  const ProgramEnd end = spawn(command, folder / "out", folder / "error").wait();
  return {.status = end.signal == 0 ? end.status : -1,
          .out = read_file(folder / "out"),
          .error = read_file(folder / "error")};
}

Finished run_voxscope(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), voxscope_binary());
  return run(arguments);
}

std::string& why_no_gpu() {
  static std::string why;
  return why;
}

std::shared_ptr<Backend> gpu() {
  static const std::shared_ptr<Backend> backend = []() -> std::shared_ptr<Backend> {
    try {
      return make_cuda_backend();
    } catch (const BackendError& error) {
      why_no_gpu() = error.what();
      return nullptr;
    }
  }();
  return backend;
}

Backend& cpu() {
  static const std::shared_ptr<Backend> backend = make_cpu_backend();
  return *backend;
}

void OnBackend::on_each_path(const std::function<void()>& check) {
  if (backend().is_gpu()) return check();
  for_each_simd_target(check);
}

std::unique_ptr<Texture> upload(Backend& backend, const VoxelView& view) {
  Progress unwatched;
  return backend.upload(view, unwatched);
}

std::vector<std::uint32_t> sample_bits(const Texture& texture, const Descriptor& descriptor,
                                       std::span<const Float3> coordinates) {
  std::vector<Arguments> calls;
  for (const Float3 at : coordinates) calls.push_back({at.x, at.y, at.z});
  std::vector<std::uint32_t> bits;
  for (const Results& results : texture.backend().sample(texture, descriptor, calls))
    bits.push_back(results[0]);
  return bits;
}

std::vector<std::uint32_t> slice_pixels(const Texture& texture, const SliceJob& job) {
  const Image image = texture.backend().make_image(job.width, job.height);
  Progress unwatched;
  texture.backend().slice(texture, job, image, unwatched).wait();
  return texture.backend().download(image);
}

RayImages ray_images(std::span<const Texture* const> textures, const RayJob& job) {
  Backend& backend = textures[0]->backend();
  const Image pixels = backend.make_image(job.rays.width, job.rays.height);
  const Image depths = backend.make_image(job.rays.width, job.rays.height);
  Progress unwatched;
  backend.render(textures, job, pixels, depths, unwatched).wait();
  return {backend.download(pixels), backend.download(depths)};
}

}  // namespace voxscope::test
