# How sources are gathered into translation units, and how far each is optimised.
# Optimising takes two thirds of a build, so by default it goes where time is spent.

# The first row that matches a source gives its level. `light` is optimised for size, which takes about half as long.
set(shapescope_levels
  # Apart from all others, which the macros of <windows.h> would break.
  windows "^core/support/os/windows/"
  plain "^core/formats/onnx/(microsoft|ml_|preview|settings)"
  # Inference, the ONNX reader, running, and whatever touches pixels.
  fast "^core/(support|dim|tensor|ops|graph|run|formats/(common|onnx)|analysis/(cost|weights)|image|resize|render)[/.]"
  # These pass over all layers or elements a few times.
  light "^core/(script|layout|analysis|figures|report|diff|formats/(source|keras|dl4j|tensorflow))/"
  # The other readers, the commands, the window's panels and the tests.
  plain ".")
set(shapescope_plain_options -O0)
set(shapescope_light_options -Oz)
if(SHAPESCOPE_PREFIX)
  # A package is downloaded, and unoptimised code is several times as large.
  set(shapescope_plain_options -Oz)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  list(APPEND shapescope_light_options -mllvm=-fast-isel -mllvm=-regalloc=fast -mllvm=-optimize-regalloc=0)
endif()

# Adds the given sources to a target. A unity build compiles all of a target's sources of one level as one unit, so that
# a template is compiled once; file-local names must be unique within their namespace. Highway sources (*_simd.cpp)
# include themselves and stay alone.
function(shapescope_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  shapescope_compile_options(${target})
  foreach(source IN LISTS ARGN)
    if(source MATCHES "_simd\\.cpp$")
      set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS "${SHAPESCOPE_SIMD_OPTIONS}")
      continue()
    endif()
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE path)
    set(rows ${shapescope_levels})
    list(POP_FRONT rows level pattern)
    while(NOT path MATCHES "${pattern}")
      list(POP_FRONT rows level pattern)
    endwhile()
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${level})
    if(path MATCHES "^tests/")
      set(shapescope_plain_options -O0)
    endif()
    if(CMAKE_BUILD_TYPE STREQUAL "Release" AND (NOT SHAPESCOPE_OPTIMIZE_ALL OR path MATCHES "^tests/"))
      set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${level}_cxx.cxx"
        PROPERTIES COMPILE_OPTIONS "${shapescope_${level}_options}")
    endif()
  endforeach()
  if(TARGET "${shapescope_header}")
    target_precompile_headers(${target} REUSE_FROM ${shapescope_header})
    # The header is compiled once, for libraries and programs at any level; Ninja keeps it up to date.
    target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-validate-pch")
  endif()
endfunction()

# The linker keeps the first copy of a template, so a program lists the optimised units before all others.
function(shapescope_prefer_fast_copies program)
  foreach(library IN ITEMS base shapes images render)
    target_sources(${program} PRIVATE "$<FILTER:$<TARGET_OBJECTS:shapescope_${library}>,INCLUDE,_fast_cxx>")
  endforeach()
endfunction()

# In a unity build with Clang, precompiles a header for the targets that follow, in this folder and below.
function(shapescope_precompile target header)
  if(NOT CMAKE_UNITY_BUILD OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    return()
  endif()
  set(empty "${PROJECT_BINARY_DIR}/generated/empty.cpp")
  file(CONFIGURE OUTPUT "${empty}" CONTENT "")
  add_library(${target} OBJECT "${empty}")
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  shapescope_compile_options(${target})
  target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${target} PRIVATE fmt::fmt ${ARGN})
  target_precompile_headers(${target} PRIVATE "${header}")
  set(shapescope_header ${target} PARENT_SCOPE)
endfunction()
