// Why CUDA refused a call or a launch.
#include "base/text.hpp"
#include "capture/findings/checks.hpp"
#include "sampling/explain/advice.hpp"
#include "sampling/launch/launch.hpp"
#include "sampling/texture_data.hpp"

namespace voxscope::capture {
namespace {

constexpr int out_of_memory = 2;

/// Libraries learn what they have by making calls that may fail.
bool is_a_question(const Event& event) {
  if (event.as<OtherCall>() == nullptr) return false;
  if (!event.call.starts_with("cuda"))
    return !holds_any(event.call, {"cuMemFree", "cuMemAlloc", "cuArray", "cuTexObjectCreate"});
  return holds_any(event.call,
                   {"Get", "Query", "IsCapturing", "Peer", "Occupancy", "HostRegister"});
}

Reason past_array(const Capture& capture, const Event& event, const Side& side,
                  const Int3& extent) {
  const Memory& array = capture.memory(side.memory);
  const ByteBox box = level_box(array, side.level);
  const std::int64_t texel = array.format.size();
  const std::string name = capture.label(side.memory);
  if (texel == 0) return {};
  if (side.origin[0] + extent[0] > box.extent[0]) {
    const std::int64_t width = box.extent[0] / texel;
    const std::int64_t asked = extent[0] / texel;
    if (event.call.starts_with("cudaMemcpy3D") && asked % texel == 0 && asked / texel <= width) {
      return {fmt::format("extent.width is {}, which is in bytes, but {} is {} wide. Once an array "
                          "takes part, the width counts elements: pass {}.",
                          asked, name, amount(width, "element"), asked / texel),
              "pitch"};
    }
    return {fmt::format("Each row of the copy ends at byte {}, but a row of {} has {} ({}). Copy "
                        "no more than that.",
                        side.origin[0] + extent[0], name, amount(box.extent[0], "byte"),
                        amount(width, "element")),
            "axis-order"};
  }
  for (const std::size_t axis : {1U, 2U}) {
    if (side.origin[axis] + extent[axis] <= box.extent[axis]) continue;
    return {fmt::format("The copy's {} reaches {}, but {} is {}. Width is the fastest axis: check "
                        "the order of the extent.",
                        axis == 1 ? "height" : "depth", side.origin[axis] + extent[axis], name,
                        dims_text(texels_in(array, side.level))),
            "axis-order"};
  }
  return {};
}

Reason past_buffer(const Capture& capture, const Side& side, const Int3& extent,
                   std::string_view role) {
  const bool has_rows = extent[1] > 1 || extent[2] > 1;
  if (side.pitch > 0 && side.pitch < side.origin[0] + extent[0]) {
    return {fmt::format("The {}'s pitch is {}, less than the {} of a row. A pitch is in bytes, "
                        "from one row to the next.",
                        role, side.pitch, amount(extent[0], "byte")),
            "pitch"};
  }
  if (extent[2] > 1 && side.rows < side.origin[1] + extent[1]) {
    return {fmt::format("The {}'s ysize is {}, less than the extent's height of {}. It is the "
                        "number of rows in a slice.",
                        role, side.rows, extent[1]),
            "axis-order"};
  }
  const auto real = [](std::int64_t number) { return static_cast<double>(number); };
  const double rows_before =
      real(side.origin[1] + extent[1] - 1) + real(side.origin[2] + extent[2] - 1) * real(side.rows);
  const double end = real(side.origin[0] + extent[0]) + rows_before * real(side.pitch);
  const std::int64_t room = capture.memory(side.memory).size - side.offset;
  if (side.memory == 0 || end <= real(room)) return {};
  const std::string there =
      fmt::format("the {}, {}, has {}{}", role, capture.label(side.memory), amount(room, "byte"),
                  side.offset > 0 ? " from there on" : "");
  if (!has_rows) {
    return {fmt::format("The count is {}, but {}, so it would go past the end. Pass the size that "
                        "was allocated.",
                        amount(extent[0], "byte"), there),
            "struct-fields"};
  }
  return {fmt::format("An extent of {} bytes at a pitch of {} needs {:.0f} bytes, but {}. Pass the "
                      "pitch and the height that it was allocated with.",
                      dims_text(extent), side.pitch, end, there),
          "pitch"};
}

Reason side_reason(const Capture& capture, const Event& event, const Side& side, const Int3& extent,
                   std::string_view role) {
  const Memory& memory = capture.memory(side.memory);
  if (side.address == 0) return {fmt::format("The {} is null. Check that it was allocated.", role)};
  if (side.place == Side::Place::array && side.memory == 0)
    return {fmt::format("The {} is no array, or one that has been freed.", role)};
  if (side.place == Side::Place::array) return past_array(capture, event, side, extent);
  if (side.place == Side::Place::device && side.memory == 0) {
    return {
        fmt::format("The {} should be GPU memory, but {:#x} is in none that is allocated. Check "
                    "the order of the pointers and the direction, and that it is not yet freed.",
                    role, side.address)};
  }
  if (side.place == Side::Place::host && side.memory != 0 && memory.kind == MemoryKind::device) {
    return {
        fmt::format("The {} should be on the host, but it is {}, on the GPU. Check the order of "
                    "the pointers, and the direction.",
                    role, capture.label(side.memory))};
  }
  return past_buffer(capture, side, extent, role);
}

Reason copy_reason(const Capture& capture, const Event& event, const Copy& copy) {
  std::array reasons{side_reason(capture, event, copy.to, copy.extent, "destination"),
                     side_reason(capture, event, copy.from, copy.extent, "source")};
  // A width that is too large for an array is also too large for the other side's pitch.
  if (copy.from.place == Side::Place::array) std::swap(reasons[0], reasons[1]);
  return reasons[0].text.empty() ? reasons[1] : reasons[0];
}

Reason allocation_reason(const Event& event, const Memory& memory) {
  if (memory.kind == MemoryKind::array && memory.format.type) {
    const auto [width, height, depth] = memory.extent;
    const TextureKind flat = height > 0 ? TextureKind::array_2d : TextureKind::array_1d;
    const TextureKind layered = height > 0 ? TextureKind::layered_2d : TextureKind::layered_1d;
    if (width == 0 || (height == 0 && depth > 0 && !memory.is_layered))
      return {
          fmt::format("The extent is {}. Only its last axes may be 0.", dims_text(memory.extent))};
    if (const auto problem = resource_problem(
            {.kind = memory.is_layered ? layered : (depth > 0 ? TextureKind::array_3d : flat),
             .type = *memory.format.type,
             .extent = texels_in(memory, 0),
             .channels = std::max(static_cast<int>(memory.format.channels), 1)})) {
      return {fmt::format("The extent is {}: {}. {}", dims_text(memory.extent), *problem,
                          memory.format.channels == 3
                              ? "Pad each texel to 4 channels."
                              : "Split the data, or ask cudaDeviceGetAttribute for the limits.")};
    }
  }
  if (event.refusal->code != out_of_memory) return {};
  if (memory.size == largest_size) return {"The size is absurd. It may be a negative int."};
  return {fmt::format("There is no room for {}. Allocate less, or free something first.",
                      memory.size > 0 ? amount(memory.size, "byte") : dims_text(memory.extent))};
}

Reason texture_reason(const Capture& capture, const TextureObject& texture) {
  if (texture.memory == 0) return {"Its resource is null, has been freed, or is not GPU memory."};
  if (!texture.format.type) return {};
  if (texture.is_surface) return {"A surface needs an array made with cudaArraySurfaceLoadStore."};
  if (texture.format.channels == 3) return {"A texel has 1, 2 or 4 channels. Pad it to 4."};
  if (texture.offset % texture_unit::address_alignment != 0) {
    return {fmt::format("devPtr is {} into {}, and must be a multiple of {} into it.",
                        amount(texture.offset, "byte"), capture.label(texture.memory),
                        texture_unit::address_alignment),
            "pitch2d"};
  }
  for (const Advice& advice : review(sampler_of(capture, texture), *texture.format.type,
                                     std::min(texture.extent[0], max_axis_length))) {
    if (!advice.refused) continue;
    const std::string_view why =
        std::string_view(advice.message).substr(advice.message.find(": ") + 2);
    const bool is_about_pitch = advice.about == Advice::About::pitch;
    return {fmt::format("{}: {} {}.", is_about_pitch ? "pitchInBytes" : "filterMode and readMode",
                        why, advice.fix),
            is_about_pitch ? "pitch2d" : "filtering-integers"};
  }
  return {};
}

Reason launch_reason(const Capture& capture, const KernelLaunch& given) {
  const Launch launch{given.grid, given.block};
  const Kernel& kernel = capture.kernel(given.kernel);
  if (const auto problems = launch_problems(launch, {}); !problems.empty()) {
    const std::string all = as_sentence(fmt::format("{}.", fmt::join(problems, ". And ")));
    if (std::ranges::min(launch.grid) == 0)
      return {all + " Division rounds down: use (n + block - 1) / block, and guard the kernel.",
              "truncating-division"};
    return {fmt::format("{} The nearest launch that CUDA accepts is {}.", all,
                        launch_text(nearest_valid(launch, {}))),
            "block-too-large"};
  }
  if (kernel.most_threads > 0 && voxel_count(launch.block) > kernel.most_threads) {
    return {fmt::format("The block has {} threads, but this kernel's registers or launch bounds "
                        "allow {}. Use a smaller block.",
                        voxel_count(launch.block), kernel.most_threads),
            "block-too-large"};
  }
  if (kernel.most_threads > 0 && given.shared_bytes > kernel.most_shared_bytes) {
    return {
        fmt::format("The third launch parameter asks for {} of shared memory, and this kernel may "
                    "have {}. Ask for less, or raise cudaFuncAttributeMaxDynamicSharedMemorySize.",
                    amount(given.shared_bytes, "byte"), kernel.most_shared_bytes)};
  }
  return {};
}

Reason reason_by_name(const Event& event) {
  const std::string& error = event.refusal->name;
  if (holds_any(error, {"NoKernelImage", "InvalidDeviceFunction", "UnsupportedPtx", "NO_BINARY"}))
    return {
        "The program has no code that this GPU and driver can run. Build it with -arch=native."};
  if (holds_any(event.call, {"Free", "Unregister"}))
    return {"Its pointer is not the start of memory of that kind, or has been freed before."};
  if (holds_any(error, {"MemcpyDirection"}))
    return {"Its cudaMemcpyKind does not fit the pointers."};
  if (holds_any(error, {"InvalidSymbol"}))
    return {"Pass the variable itself, not its address or name."};
  if (holds_any(event.call, {"Symbol"}))
    return {"The offset and the count must fit in the variable."};
  if (holds_any(error, {"ResourceHandle", "INVALID_HANDLE"}))
    return {"A stream, event or array that it was given was never made, or has been destroyed."};
  return {"The capture does not show which argument is at fault."};
}

Reason refusal_reason(const Capture& capture, const Event& event) {
  Reason reason;
  if (const auto* it = event.as<Copy>()) reason = copy_reason(capture, event, *it);
  if (const auto* it = event.as<Fill>())
    reason = side_reason(capture, event, it->to, it->extent, "destination");
  if (const auto* it = event.as<Allocation>())
    reason = allocation_reason(event, capture.memory(it->memory));
  if (const auto* it = event.as<TextureCreation>())
    reason = texture_reason(capture, capture.texture(it->texture));
  if (const auto* it = event.as<KernelLaunch>()) reason = launch_reason(capture, *it);
  return reason.text.empty() ? reason_by_name(event) : reason;
}

std::string check_text(const Capture& capture, std::size_t index) {
  const Event& event = capture.events[index];
  if (capture.was_checked(index)) return "The program checked, and saw the error.";
  if (event.call == "cudaLaunchKernel")
    return "The program did not check: call cudaGetLastError() after each launch.";
  const bool went_on =
      std::ranges::any_of(std::span(capture.events).subspan(index + 1), [&](const Event& it) {
        return it.process == event.process && it.as<Release>() == nullptr &&
               it.as<TextureDestruction>() == nullptr;
      });
  return !went_on && capture.run.status != 0 ? "The program stopped there, so it probably checked."
                                             : "The program did not check, as far as can be seen: "
                                               "it never asked for the error or its text.";
}

/// Pools give memory back and try again, and some programs try sizes until one fits.
bool is_shortage_that_passed(const Capture& capture, std::size_t index) {
  if (capture.events[index].refusal->code != out_of_memory) return false;
  return (capture.was_checked(index) && capture.run.status == 0) ||
         std::ranges::any_of(std::span(capture.events).subspan(index + 1), [](const Event& it) {
           return it.as<Allocation>() != nullptr && !it.refusal;
         });
}

}  // namespace

void find_refusals(Examination& examination) {
  const Capture& capture = examination.capture;
  examination.for_each_event([&](std::size_t index, const Event& event) {
    if (!event.refusal || is_kernel_fault(event.refusal->code) || is_a_question(event)) return;
    const bool is_launch = event.as<KernelLaunch>() != nullptr;
    const Reason reason = refusal_reason(capture, event);
    examination.add(
        examination.origin_of(event) + reason.text,
        {.kind = is_launch ? FindingKind::refused_launch : FindingKind::refused_call,
         .level = is_shortage_that_passed(capture, index) ? Level::note : Level::error,
         .event = index,
         .text = fmt::format("CUDA refused {}{} with {}. {} {}", is_launch ? "the launch of " : "",
                             actor_of(capture, event), event.refusal->name, reason.text,
                             check_text(capture, index)),
         .lesson = reason.lesson});
  });
}

}  // namespace voxscope::capture
