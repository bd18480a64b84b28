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
