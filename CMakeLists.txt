cmake_minimum_required(VERSION 3.25)

# pip builds against the system's libraries, unless `./run package` has given it a toolchain with its own.
if(SKBUILD AND NOT CMAKE_TOOLCHAIN_FILE)
  execute_process(COMMAND "${CMAKE_CURRENT_LIST_DIR}/third_party/install" --no-sudo link build window python
    COMMAND_ERROR_IS_FATAL ANY)
endif()

# Clang builds this in under half of GCC's time, so it is the default where it is installed.
find_program(SHAPESCOPE_CLANG clang++-19)
if(SHAPESCOPE_CLANG AND NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(ENV{CXX} "${SHAPESCOPE_CLANG}")
endif()

project(shapescope VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Shows how a model changes tensor shapes, and how libraries resize images")

option(SHAPESCOPE_GUI "Build the window; without it the library and the commands need no window library" ON)
option(SHAPESCOPE_PYTHON "Build the Python package; pip turns this on" OFF)
option(SHAPESCOPE_TESTS "Build the tests" OFF)
option(SHAPESCOPE_SANITIZE "Build with Clang's address and undefined-behaviour sanitizers, and the fuzzer" OFF)
option(SHAPESCOPE_OPTIMIZE_ALL "Also optimise the code whose speed few models show; the build takes much longer" OFF)
option(SHAPESCOPE_WERROR "Treat warnings as errors" OFF)
option(CMAKE_POSITION_INDEPENDENT_CODE "Let the libraries be linked into a shared one" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(SHAPESCOPE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all ${SHAPESCOPE_SANITIZE_FLAGS})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(SHAPESCOPE_PREFIX)
  # The linker then leaves out what nothing calls.
  add_compile_options(-fvisibility=hidden -ffunction-sections -fdata-sections)
endif()

# Gives one of our own targets its warnings and floating-point rules.
function(shapescope_compile_options target)
  # Bit-exact resizes need every multiply and add rounded on its own.
  target_compile_options(${target} PRIVATE -ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 raises these inside std::string, std::vector and std::optional once it optimises.
    target_compile_options(${target} PRIVATE
      -Wno-restrict -Wno-maybe-uninitialized -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread
      -Wno-subobject-linkage)
    # Otherwise GCC inlines no global function in position-independent code.
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  endif()
  if(SHAPESCOPE_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

include(GNUInstallDirs)
include(core/units.cmake)
include(assets/embed.cmake)
include(third_party/core.cmake)

shapescope_precompile(shapescope_precompiled core/precompiled.h)
add_subdirectory(core)
add_subdirectory(app)
if(WIN32)
  include(app/packaging/windows/windows.cmake)
elseif(NOT CMAKE_CROSSCOMPILING)
  include(app/packaging/install.cmake)
endif()

if(SHAPESCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
