find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(pugixml REQUIRED)
find_package(minizip 4 REQUIRED)
find_package(BZip2 REQUIRED)
find_package(HDF5 1.12 REQUIRED COMPONENTS C)
find_package(ITK 5.4 REQUIRED COMPONENTS ITKGDCM ITKMetaIO ITKNIFTI ITKNrrdIO ITKKWSys)
foreach(codec iconv isal deflate blosc lz4 lzf lzma zstd)
  find_library(${codec}_LIBRARY ${codec} REQUIRED)
  list(APPEND codecs ${${codec}_LIBRARY})
endforeach()

add_library(voxscope_volume OBJECT)
add_sources(voxscope_volume *.cpp analysis/*.cpp chunks/*.cpp labels/*.cpp series/*.cpp workers/*.cpp
  readers/*.cpp readers/headers/*.cpp readers/numpy/*.cpp readers/raw/*.cpp readers/vtk/*.cpp readers/zarr/*.cpp
  EXCEPT "/(metaimage|nrrd|npz|minizip_plugin)\\.cpp"
  LOOPS voxel_view summary statistics difference measures search derived mipmaps spots percentiles voxel_set nearest_point label_voxels scores numbers masks
    painter remade chunk region vti_values decompress codecs
  HEADERS base/text.hpp volume/volume.hpp)
target_link_libraries(voxscope_volume
  PUBLIC voxscope_base glm::glm
  PRIVATE PNG::PNG pugixml::pugixml nlohmann_json::nlohmann_json BZip2::BZip2 ${codecs}
          ${ITKNIFTI_LIBRARIES} ${ITKKWSys_LIBRARIES}
  INTERFACE $<TARGET_OBJECTS:voxscope_volume>)

add_plugin(dicom "${ITKGDCM_LIBRARIES};${iconv_LIBRARY}" readers/dicom/*.cpp
  LOOPS dicom_segments dicom_structures dicom_pixels dicom_codecs HEADERS volume/readers/dicom/dicom_image.hpp)
target_include_directories(voxscope_dicom SYSTEM PUBLIC ${ITKGDCM_INCLUDE_DIRS})
add_plugin(hdf5 "hdf5::hdf5;pugixml::pugixml;${codecs}" readers/hdf5/*.cpp
  LOOPS hdf5_filters HEADERS volume/workers/plan.hpp)
add_plugin(tiff "TIFF::TIFF;pugixml::pugixml" readers/tiff/*.cpp LOOPS tiff_decoder HEADERS volume/workers/plan.hpp)
add_plugin(metaimage "${ITKMetaIO_LIBRARIES}" readers/headers/metaimage.cpp)
add_plugin(nrrd "${ITKNrrdIO_LIBRARIES}" readers/headers/nrrd.cpp)
add_plugin(minizip MINIZIP::minizip readers/minizip_plugin.cpp)
add_plugin(npz "" readers/numpy/npz.cpp)
foreach(user volume metaimage nrrd)
  target_include_directories(voxscope_${user} SYSTEM PRIVATE ${ITKGDCM_INCLUDE_DIRS})
endforeach()
