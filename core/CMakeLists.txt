file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS *.proto)

add_library(shapescope_core STATIC)
add_library(shapescope::core ALIAS shapescope_core)
shapescope_sources(shapescope_core ${sources})
set_source_files_properties(image/avif.cpp PROPERTIES
  COMPILE_DEFINITIONS "SHAPESCOPE_AVIF_SONAME=\"${SHAPESCOPE_AVIF_SONAME}\"")
shapescope_schemas(shapescope_core ${schemas})
shapescope_embed(shapescope_core embedded_fonts text "${SHAPESCOPE_TEXT_FONT}" bold "${SHAPESCOPE_BOLD_FONT}")

target_compile_features(shapescope_core PUBLIC cxx_std_20)
target_include_directories(shapescope_core PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_include_directories(shapescope_core SYSTEM PRIVATE "${SHAPESCOPE_HDF5_INCLUDE}")
target_link_libraries(shapescope_core
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE yaml-cpp hwy::hwy protobuf::libprotobuf-lite Freetype::Freetype JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB
          flatbuffers::flatbuffers PkgConfig::SHAPESCOPE_PKG shapescope::hdf5 ${CMAKE_DL_LIBS}
          "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>")
