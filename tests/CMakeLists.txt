if(NOT TARGET GTest::gtest)
  find_package(GTest REQUIRED)
endif()
include(GoogleTest)

set(SHAPESCOPE_COMPILED_TESTS "" CACHE PATH "An up-to-date build folder whose tests are linked, and not compiled again")

shapescope_precompile(shapescope_test_precompiled support/precompiled.h GTest::gtest)

# The tests of one folder are a library, so that two builds of the product can share them.
function(shapescope_test_library library)
  if(SHAPESCOPE_COMPILED_TESTS)
    add_library(${library} STATIC IMPORTED)
    set_target_properties(${library} PROPERTIES IMPORTED_LOCATION "${SHAPESCOPE_COMPILED_TESTS}/tests/lib${library}.a")
    return()
  endif()
  add_library(${library} STATIC)
  shapescope_sources(${library} ${ARGN})
  target_compile_definitions(${library} PRIVATE SHAPESCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${library} PRIVATE shapescope_cli GTest::gtest hwy::hwy
    $<$<STREQUAL:${library},tests_core_render>:Freetype::Freetype>
    $<$<STREQUAL:${library},tests_app_gui>:shapescope_gui>)
endfunction()

# The program that runs the tests of the given libraries.
function(shapescope_test_program program)
  add_executable(${program} $<TARGET_OBJECTS:shapescope_test_main>)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  list(JOIN ARGN "," libraries)
  target_link_libraries(${program} PRIVATE
    "$<LINK_LIBRARY:WHOLE_ARCHIVE,${libraries}>" tests_support shapescope_cli GTest::gtest)
  if(tests_app_gui IN_LIST ARGN)
    target_link_libraries(${program} PRIVATE shapescope_gui)
    add_dependencies(${program} shapescope)
  endif()
endfunction()

add_library(shapescope_test_main OBJECT)
shapescope_sources(shapescope_test_main "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")
target_link_libraries(shapescope_test_main PRIVATE shapescope_base GTest::gtest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
shapescope_test_library(tests_support ${support_sources})

# The tests in tests/core/dim become tests_core_dim. Those of the window are one library.
file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" core/*.cpp app/cli/*.cpp)
list(TRANSFORM folders REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES folders)
if(SHAPESCOPE_GUI AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND folders app/gui)
endif()
foreach(folder IN LISTS folders)
  string(MAKE_C_IDENTIFIER "${folder}" name)
  file(GLOB sources "${folder}/*.cpp")
  if(folder STREQUAL "app/gui")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  endif()
  shapescope_test_library(tests_${name} ${sources})
  list(APPEND test_libraries tests_${name})
  if(NOT SHAPESCOPE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    shapescope_test_program(test_${name} tests_${name})
    gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  endif()
endforeach()

if(CMAKE_CROSSCOMPILING)
  # `./run package` runs it under an emulator, where a process is slow to start.
  shapescope_test_program(test_all ${test_libraries})
  shapescope_prefer_fast_copies(test_all)
elseif(SHAPESCOPE_SANITIZE)
  # A sanitized process is slow to start and to end, so each runs many tests.
  shapescope_test_program(test_all ${test_libraries})
  # The linker keeps the first copy of an inline function, which must be one with the checks.
  get_property(libraries GLOBAL PROPERTY shapescope_libraries)
  foreach(library IN LISTS libraries)
    target_sources(test_all PRIVATE $<TARGET_OBJECTS:${library}>)
  endforeach()
  set(leaks "LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.txt")
  foreach(shard RANGE 7)
    add_test(NAME Sanitized.shard_${shard} COMMAND test_all)
    set_tests_properties(Sanitized.shard_${shard} PROPERTIES
      ENVIRONMENT "GTEST_TOTAL_SHARDS=8;GTEST_SHARD_INDEX=${shard};${leaks}")
  endforeach()
  add_subdirectory(fuzz)
else()
  add_test(NAME Install.MovedTreeRunsAndBuildsTheExample COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/example/try" "${PROJECT_BINARY_DIR}")
  set_tests_properties(Install.MovedTreeRunsAndBuildsTheExample PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
endif()

# Never built here; it puts the example among the units that clang-tidy reads.
add_library(shapescope_example OBJECT EXCLUDE_FROM_ALL)
shapescope_sources(shapescope_example "${CMAKE_CURRENT_SOURCE_DIR}/example/main.cpp")
target_link_libraries(shapescope_example PRIVATE shapescope::core)

add_executable(shapescope_reinfer EXCLUDE_FROM_ALL)
shapescope_sources(shapescope_reinfer "${CMAKE_CURRENT_SOURCE_DIR}/bench/reinfer.cpp")
shapescope_prefer_fast_copies(shapescope_reinfer)
target_link_libraries(shapescope_reinfer PRIVATE shapescope_allocator shapescope::core)

add_library(shapescope_resize_calls MODULE EXCLUDE_FROM_ALL)
shapescope_sources(shapescope_resize_calls "${CMAKE_CURRENT_SOURCE_DIR}/bench/resize_calls.cpp")
target_link_libraries(shapescope_resize_calls PRIVATE shapescope::images hwy::hwy)
