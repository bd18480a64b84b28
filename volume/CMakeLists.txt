find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(pugixml REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(minizip 4 REQUIRED)
find_package(BZip2 REQUIRED)
find_package(HDF5 1.12 REQUIRED COMPONENTS C)
find_package(ITK 5.4 REQUIRED COMPONENTS ITKGDCM ITKMetaIO ITKNIFTI ITKNrrdIO ITKKWSys)
foreach(codec iconv isal deflate blosc lz4 lzf lzma zstd)
  find_library(${codec}_LIBRARY ${codec} REQUIRED)
  list(APPEND codecs ${${codec}_LIBRARY})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(voxscope_volume STATIC ${sources})
optimize_lightly(voxscope_volume voxel_view summary statistics difference measures label_measures search derived numbers masks painter remade mipmaps
  dicom_segments dicom_structures
  tiff_decoder dicom_pixels dicom_codecs hdf5_filters vti_values decompress chunk region codecs)
precompile(voxscope_volume base/text.hpp volume/volume.hpp)
target_include_directories(voxscope_volume SYSTEM PRIVATE ${ITKGDCM_INCLUDE_DIRS})
target_link_libraries(voxscope_volume
  PUBLIC voxscope_base
  PRIVATE PNG::PNG TIFF::TIFF pugixml::pugixml nlohmann_json::nlohmann_json MINIZIP::minizip
          BZip2::BZip2 hdf5::hdf5 ${codecs}
          ${ITKGDCM_LIBRARIES} ${ITKMetaIO_LIBRARIES} ${ITKNIFTI_LIBRARIES} ${ITKNrrdIO_LIBRARIES}
          ${ITKKWSys_LIBRARIES})
