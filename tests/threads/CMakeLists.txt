# A project of its own, since ThreadSanitizer cannot share a build with the other sanitizers. It compiles only what
# inference and the analyses need. From the top folder:
#   cmake -S tests/threads -B build-threads -G Ninja -DCMAKE_CXX_COMPILER=clang++-19
#   cmake --build build-threads && build-threads/threads
cmake_minimum_required(VERSION 3.25)
project(threads LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../..")
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)

add_executable(threads main.cpp)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(threads PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

set(support byte_source.cpp text.cpp utf8.cpp os/posix/descriptor.cpp os/memory.cpp)
list(TRANSFORM support PREPEND "${root}/core/support/")
target_sources(threads PRIVATE ${support})
foreach(folder IN ITEMS dim tensor ops graph analysis)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${root}/core/${folder}/*.cpp")
  target_sources(threads PRIVATE ${sources})
endforeach()

target_include_directories(threads PRIVATE "${root}")
target_compile_options(threads PRIVATE -fsanitize=thread)
target_link_options(threads PRIVATE -fsanitize=thread)
target_link_libraries(threads PRIVATE fmt::fmt Threads::Threads PkgConfig::UTF8PROC)
