# embed_files(TARGET FUNCTION FILE...) compiles files into TARGET. It defines
# `std::span<const EmbeddedFile> voxscope::FUNCTION()`, where each is named without its folder.
function(embed_files target function)
  set(blobs "")
  set(entries "")
  foreach(file IN LISTS ARGN)
    get_filename_component(name "${file}" NAME)
    string(MAKE_C_IDENTIFIER "${function}_${name}" symbol)
    string(APPEND blobs
      "asm(R\"asm(.pushsection .rodata\n${symbol}:\n.incbin \"${file}\"\n${symbol}_end:\n.popsection)asm\");\n"
      "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "      {\"${name}\", {+${symbol}, +${symbol}_end}},\n")
  endforeach()

  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "base/embedded_file.hpp"
@blobs@
namespace voxscope {
std::span<const EmbeddedFile> @function@() {
  static const EmbeddedFile files[] = {
@entries@  };
  return files;
}
}
]])
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${ARGN}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# Compiles device code for those of GPUS that nvcc knows. That of a generation's first GPU runs on its others.
function(add_fatbin output source)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "GPUS;OPTIONS")
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known_gpus)
  foreach(gpu IN LISTS given_GPUS)
    if(known_gpus MATCHES "sm_${gpu}\n")
      list(APPEND given_OPTIONS -gencode=arch=compute_${gpu},code=sm_${gpu})
    endif()
  endforeach()
  add_custom_command(OUTPUT ${output} DEPENDS ${source} DEPFILE ${output}.d
    COMMAND ${CMAKE_CUDA_COMPILER} --fatbin -std=c++20 -ccbin ${CMAKE_CXX_COMPILER} -MD -MF ${output}.d
      -Wno-deprecated-gpu-targets -Werror=all-warnings ${given_OPTIONS} -I${PROJECT_SOURCE_DIR}
      ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output})
endfunction()
