find_package(hwy REQUIRED)

add_library(voxscope_cpu STATIC batch_sampler.cpp cpu_backend.cpp)
target_link_libraries(voxscope_cpu PUBLIC voxscope_sampling PRIVATE hwy::hwy)
