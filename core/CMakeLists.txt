# A static library of the given folders, known to other projects as shapescope::NAME.
function(shapescope_library name)
  set(target shapescope_${name})
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/core/support/os/")
  add_library(${target} STATIC)
  add_library(shapescope::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  shapescope_sources(${target} ${sources})
  set_property(GLOBAL APPEND PROPERTY shapescope_libraries ${target})
endfunction()

# It has the longest unit, which Ninja should start first.
shapescope_library(shapes ops graph run formats builder analysis)
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS *.proto)
shapescope_schemas(shapescope_shapes ${schemas})
set(frameworks "")
foreach(name IN ITEMS torch_functions torch_modules torch_layers torch_sequences torch_packages keras_graphs keras_layers)
  list(APPEND frameworks ${name} "${CMAKE_CURRENT_SOURCE_DIR}/formats/source/library/${name}.py")
endforeach()
shapescope_embed(shapescope_shapes embedded_frameworks ${frameworks})
target_include_directories(shapescope_shapes SYSTEM PRIVATE "${SHAPESCOPE_HDF5_INCLUDE}")
target_link_libraries(shapescope_shapes
  PUBLIC shapescope_base
  PRIVATE hwy::hwy yaml-cpp protobuf::libprotobuf shapescope::flatbuffers shapescope::hdf5
          "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>")

shapescope_library(base support script dim tensor layout)
include(support/os/sources.cmake)
shapescope_sources(shapescope_base ${shapescope_os_sources})
shapescope_embed(shapescope_base embedded_python standard "${CMAKE_CURRENT_SOURCE_DIR}/script/library/standard.py")
target_compile_features(shapescope_base PUBLIC cxx_std_20)
target_include_directories(shapescope_base PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(shapescope_base
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE PkgConfig::SHAPESCOPE_BASE ${CMAKE_DL_LIBS})

shapescope_library(images image resize)
set(libraries "")
foreach(name IN ITEMS numbers arrays results numpy pillow opencv torch transforms transformers tensorflow)
  list(APPEND libraries ${name} "${CMAKE_CURRENT_SOURCE_DIR}/resize/pipeline/read/library/${name}.py")
endforeach()
shapescope_embed(shapescope_images embedded_preprocessing ${libraries})
target_compile_definitions(shapescope_images PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)
if(SHAPESCOPE_AVIF_SONAME)
  target_compile_definitions(shapescope_images PRIVATE SHAPESCOPE_AVIF_SONAME="${SHAPESCOPE_AVIF_SONAME}")
endif()
target_link_libraries(shapescope_images
  PUBLIC shapescope_base
  PRIVATE hwy::hwy JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB PkgConfig::SHAPESCOPE_IMAGES)

shapescope_library(render render)
shapescope_embed(shapescope_render embedded_fonts text "${SHAPESCOPE_TEXT_FONT}" bold "${SHAPESCOPE_BOLD_FONT}")
target_link_libraries(shapescope_render PUBLIC shapescope_images PRIVATE Freetype::Freetype ZLIB::ZLIB)

shapescope_library(core diff figures report)
target_link_libraries(shapescope_core
  PUBLIC shapescope_shapes shapescope_render
  PRIVATE "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>")
