#include "tests/replay/simulation.hpp"

#include <numeric>

#include "replay/checks/check_capture.hpp"

namespace voxscope::test {

using namespace capture;

void SimulatedGpu::SetUp() {
  if (!exists(simulated_folder())) GTEST_SKIP() << "needs a build with CUDA";
  setenv("LD_LIBRARY_PATH",
         (simulated_folder().string() + (library_path_.empty() ? "" : ":" + library_path_)).c_str(),
         1);
  setenv("VOXSCOPE_NVIDIA_LIBRARIES", simulated_folder().c_str(), 1);
}

void SimulatedGpu::TearDown() {
  setenv("LD_LIBRARY_PATH", library_path_.c_str(), 1);
  setenv("VOXSCOPE_NVIDIA_LIBRARIES", own_libraries_.c_str(), 1);
}

SimulatedProgram::SimulatedProgram(int architecture)
    : code_(save(read_file(simulated_folder() / fmt::format("sm_{}.cubin", architecture)))) {
  file_.add(ProgramRun{.command = {"simulated"}, .settings = {.checks = true}});
}

Hash SimulatedProgram::save(std::string_view bytes) {
  std::vector<Hash> pieces;
  for (std::size_t at = 0; at < bytes.size(); at += piece_size)
    pieces.push_back(file_.add_piece(std::string(bytes.substr(at, piece_size))));
  return file_.add_content(pieces);
}

Id SimulatedProgram::add_memory(Memory memory) {
  const Id id = memory.id = ++ids_;
  buffers_[id].values.resize(static_cast<std::size_t>(memory.size / 4));
  memory.address = std::exchange(
      next_address_, next_address_ + static_cast<std::uint64_t>(divide_up(memory.size, 512) * 512));
  memory.fresh = save(id);
  file_.add(buffers_[id].memory = memory);
  file_.add(Event{.call = "cudaMalloc", .details = Allocation{id}});
  return id;
}

Id SimulatedProgram::allocate(std::size_t count) {
  return add_memory({.size = 4 * static_cast<std::int64_t>(count)});
}

Side SimulatedProgram::side_of(Id buffer) const {
  return buffer == 0 ? Side{.place = Side::Place::host, .address = 1}
                     : Side{.place = Side::Place::device,
                            .address = buffers_.at(buffer).memory.address,
                            .memory = buffer};
}

void SimulatedProgram::transfer(Id from, Id to, const Floats& values) {
  Event event{.call = "cudaMemcpy",
              .details = Copy{side_of(from), side_of(to), {4 * std::ssize(values), 1, 1}},
              .was_awaited = true};
  if (from != 0)
    event.uses.push_back(
        {.route = Use::Route::source, .memory = from, .before = save(from), .after = save(from)});
  if (to != 0) {
    event.uses.push_back({.route = Use::Route::destination, .memory = to, .before = save(to)});
    std::ranges::copy(values, buffers_[to].values.begin());
    event.uses.back().after = save(to);
  }
  file_.add(event);
}

Id SimulatedProgram::upload(const Floats& values) {
  const Id id = allocate(values.size());
  transfer(0, id, values);
  return id;
}

Id SimulatedProgram::store_handle() {
  const Id id = upload({std::bit_cast<float>(3), 0});
  stored_handles_.push_back(buffers_[id].memory.address);
  return id;
}

Id SimulatedProgram::store_pointer(Id buffer) {
  next_address_ += std::uint64_t{1} << 30;
  const auto halves = std::bit_cast<std::array<float, 2>>(buffers_[buffer].memory.address);
  return upload({halves[0], halves[1]});
}

void SimulatedProgram::copy(Id from, Id to) { transfer(from, to, buffers_[from].values); }
void SimulatedProgram::copy_back(Id buffer) { transfer(buffer, 0, buffers_[buffer].values); }

Id SimulatedProgram::make_texture(const Floats& texels, const Int3& extent) {
  const TexelFormat format{TexelType::float32};
  const Id array = add_memory({.kind = MemoryKind::array,
                               .size = 4 * voxel_count(extent),
                               .extent = extent,
                               .format = format});
  transfer(0, array, texels);
  const Id id = ++ids_;
  arrays_[id] = array;
  file_.add(
      TextureObject{.id = id, .handle = 3, .memory = array, .format = format, .extent = extent});
  file_.add(Event{.call = "cudaCreateTextureObject", .details = TextureCreation{id}});
  return id;
}

void SimulatedProgram::launch(const std::string& name, const Int3& grid, const Int3& block,
                              const std::vector<Argument>& arguments, const Floats& result) {
  const std::map<std::string, std::string> types{
      {"resample", "(unsigned long long, float*, int, int, float)"},
      {"combine", "(float*, float*, int, float)"},
      {"shift_by_table", "(float**, float*)"},
      {"wait_for", ""},
      {"sample_by_table", "(unsigned long long*, float*, Span)"}};
  const auto [known, is_new] = kernels_.try_emplace(name, ids_ + 1);
  Kernel kernel{
      .id = is_new ? ++ids_ : known->second, .name = name + types.at(name), .symbol = name};
  const Hash constant = save(bytes_of(Floats{gain}));
  KernelLaunch details{.kernel = kernel.id,
                       .grid = grid,
                       .block = block,
                       .code = code_,
                       .variables = {{"gain", 0x5000, constant, constant}}};
  Event event{.call = "cudaLaunchKernel", .was_awaited = true};
  for (const Argument& argument : arguments) {
    std::string bytes =
        std::visit([](auto value) { return bytes_of(std::vector{value}); }, argument);
    if (const Id* id = std::get_if<Id>(&argument)) {
      const bool is_texture = arrays_.contains(*id);
      const Id memory = is_texture ? arrays_[*id] : *id;
      bytes = bytes_of(std::vector{is_texture ? 3 : buffers_[memory].memory.address});
      event.uses.push_back({.argument = std::ssize(kernel.parameters),
                            .memory = memory,
                            .texture = is_texture ? *id : 0,
                            .before = save(memory)});
    }
    kernel.parameters.push_back({std::ssize(details.arguments), std::ssize(bytes)});
    details.arguments += bytes;
  }
  const Id output = event.uses.back().memory;
  if (name == "sample_by_table") {
    // Its last two numbers are one struct, whose eight bytes may look like the handle.
    kernel.parameters.pop_back();
    kernel.parameters.back().size = 8;
    const auto [texture, array] = *arrays_.begin();
    event.uses.push_back(
        {.argument = 2, .memory = array, .texture = texture, .before = save(array)});
    event.uses.push_back(
        {.route = Use::Route::stored, .memory = array, .texture = texture, .before = save(array)});
    details.stored_handles = stored_handles_;
  }
  std::ranges::copy(result, buffers_[output].values.begin());
  for (Use& use : event.uses) use.after = save(use.memory);
  if (is_new) file_.add(kernel);
  event.details = details;
  file_.add(event);
}

std::string SimulatedProgram::finish() {
  std::string path = folder_.write("simulated.vxcap", std::move(file_).finish());
  replay::check_capture(path);
  return path;
}

std::string resampling(SimulatedProgram& program) {
  Floats texels(32);
  std::iota(texels.begin(), texels.end(), 1.0F);
  Floats doubled = texels;
  for (float& value : doubled) value *= 2;
  const Id texture = program.make_texture(texels, {8, 4, 1});
  const Id out = program.allocate(32);
  program.gain = 2;
  program.launch("resample", {2, 1, 1}, {4, 4, 1}, {texture, out, 8, 4, 0.0F}, doubled);
  program.copy_back(out);
  return program.finish();
}

}  // namespace voxscope::test
