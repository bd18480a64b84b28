find_package(hwy REQUIRED)

add_library(voxscope_cpu STATIC batch_sampler.cpp cpu_backend.cpp cpu_rays.cpp simd_blend.cpp texture_sampler.cpp)
# Otherwise a comparison of floats stays a branch. No result changes.
set_property(SOURCE simd_blend.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math)
# Unoptimized vector code makes a sanitizer check every temporary, and a picture take half a minute.
target_compile_options(voxscope_cpu PRIVATE $<$<CONFIG:Debug>:-O1>)
target_link_libraries(voxscope_cpu PUBLIC voxscope_sampling PRIVATE hwy::hwy)
