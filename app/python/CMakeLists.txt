# The Python package, as the install component `python`: its sources, the extension module and the program.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
execute_process(OUTPUT_VARIABLE facts OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY
  COMMAND "${Python_EXECUTABLE}" -c [[
import importlib.metadata, sysconfig
nanobind = importlib.metadata.distribution("nanobind")
licence = next(file for file in nanobind.files if file.name == "LICENSE").locate()
print(nanobind.locate_file("nanobind"), licence, sysconfig.get_path("include"), sysconfig.get_config_var("EXT_SUFFIX"), sep=";")
]])
list(POP_FRONT facts nanobind nanobind_licence python_headers python_suffix)

set(SHAPESCOPE_PYTHONS "" CACHE PATH
  "To build for every Python and not just this one: a folder with the target's Python 3.11 and a later one")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)

# The bindings for one Python's headers, with further definitions. nanobind's own CMake functions know only one Python.
function(shapescope_python_bindings target headers)
  add_library(${target} STATIC "${nanobind}/src/nb_combined.cpp")
  set_source_files_properties("${nanobind}/src/nb_combined.cpp" PROPERTIES
    COMPILE_OPTIONS "-fno-strict-aliasing;-w;-include;stdio.h" SKIP_PRECOMPILE_HEADERS ON)
  shapescope_sources(${target} ${sources})
  target_include_directories(${target} SYSTEM PRIVATE "${nanobind}/include" "${nanobind}/ext/robin_map/include" ${headers})
  target_compile_definitions(${target} PRIVATE NB_DOMAIN=shapescope ${ARGN})
  target_link_libraries(${target} PUBLIC shapescope_cli)
endfunction()

# The extension module, of the given bindings.
function(shapescope_python_module target suffix)
  add_library(${target} MODULE)
  shapescope_prefer_fast_copies(${target})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX "${suffix}" LINKER_LANGUAGE CXX)
  list(JOIN ARGN "," bindings)
  target_link_libraries(${target} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${bindings}>")
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_link_options(${target} PRIVATE "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  endif()
  install(TARGETS ${target} DESTINATION shapescope COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

# nanobind needs the stable ABI of Python 3.12, so 3.11 gets bindings of its own.
set(stable Py_LIMITED_API=0x030C0000)
if(NOT SHAPESCOPE_PYTHONS)
  shapescope_python_bindings(shapescope_bindings "${python_headers}")
  shapescope_python_module(shapescope_python "${python_suffix}" shapescope_bindings)
elseif(WIN32)
  shapescope_python_bindings(shapescope_bindings_311 "${SHAPESCOPE_PYTHONS}/3.11/include")
  shapescope_python_bindings(shapescope_bindings "${SHAPESCOPE_PYTHONS}/3.12/include" ${stable})
  target_link_libraries(shapescope_bindings_311 PUBLIC "${SHAPESCOPE_PYTHONS}/3.11/libs/python311.lib")
  target_link_libraries(shapescope_bindings PUBLIC "${SHAPESCOPE_PYTHONS}/3.12/libs/python3.lib")
  # Python 3.11 prefers its own by the suffix.
  shapescope_python_module(shapescope_python_311 .cp311-win_amd64.pyd shapescope_bindings_311)
  shapescope_python_module(shapescope_python .pyd shapescope_bindings)
  add_dependencies(shapescope_python shapescope_python_311)
else()
  # One module holds both under different names, since a second copy of the core would add 9 MB. Each Python lacks some
  # functions that the other's bindings call, so those are weak.
  set(headers "${SHAPESCOPE_PYTHONS}/usr/include")
  shapescope_python_bindings(shapescope_bindings_311 "${headers}/python3.11;${headers}"
    nanobind=nanobind_311 python=python_311 PyInit__core=start_bindings_311)
  shapescope_python_bindings(shapescope_bindings "${headers}/python3.13;${headers}" ${stable} PyInit__core=start_bindings)
  foreach(target IN ITEMS shapescope_bindings_311 shapescope_bindings)
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM
      COMMAND objcopy --wildcard --weaken-symbol=Py* --weaken-symbol=_Py* $<TARGET_FILE:${target}>)
  endforeach()
  shapescope_python_module(shapescope_python .abi3.so shapescope_bindings_311 shapescope_bindings)
  target_sources(shapescope_python PRIVATE either_python.c)
endif()

set(part COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY shapescope DESTINATION . ${part} PATTERN __pycache__ EXCLUDE)
install(TARGETS shapescope DESTINATION shapescope/bin ${part})
install(FILES "${nanobind_licence}" DESTINATION shapescope/licenses RENAME nanobind.txt ${part})
install(FILES "${PROJECT_SOURCE_DIR}/assets/CREDITS.md" DESTINATION shapescope ${part})
install(DIRECTORY "${PROJECT_SOURCE_DIR}/assets/licenses" DESTINATION shapescope ${part})
if(SHAPESCOPE_PREFIX)
  install(DIRECTORY "${SHAPESCOPE_PREFIX}/licenses" DESTINATION shapescope ${part})
endif()
