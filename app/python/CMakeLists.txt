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

# nanobind's own CMake functions know only one Python at a time.
function(shapescope_python_module target suffix headers)
  add_library(${target}_nanobind STATIC "${nanobind}/src/nb_combined.cpp")
  target_include_directories(${target}_nanobind SYSTEM PUBLIC
    "${nanobind}/include" "${nanobind}/ext/robin_map/include" ${headers})
  target_compile_definitions(${target}_nanobind PUBLIC NB_DOMAIN=shapescope ${ARGN})
  target_compile_options(${target}_nanobind PRIVATE -fno-strict-aliasing -w)

  add_library(${target} MODULE)
  shapescope_sources(${target} ${sources})
  shapescope_prefer_fast_copies(${target})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX "${suffix}")
  target_link_libraries(${target} PRIVATE shapescope_cli ${target}_nanobind)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_link_options(${target} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  endif()
  install(TARGETS ${target} DESTINATION shapescope COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

# nanobind needs the stable ABI of Python 3.12, so 3.11 gets a module of its own, which it prefers by its suffix.
set(stable Py_LIMITED_API=0x030C0000)
if(NOT SHAPESCOPE_PYTHONS)
  shapescope_python_module(shapescope_python "${python_suffix}" "${python_headers}")
elseif(WIN32)
  shapescope_python_module(shapescope_python .cp311-win_amd64.pyd "${SHAPESCOPE_PYTHONS}/3.11/include")
  shapescope_python_module(shapescope_python_stable .pyd "${SHAPESCOPE_PYTHONS}/3.12/include" ${stable})
  target_link_libraries(shapescope_python PRIVATE "${SHAPESCOPE_PYTHONS}/3.11/libs/python311.lib")
  target_link_libraries(shapescope_python_stable PRIVATE "${SHAPESCOPE_PYTHONS}/3.12/libs/python3.lib")
else()
  set(headers "${SHAPESCOPE_PYTHONS}/usr/include")
  shapescope_python_module(shapescope_python .cpython-311-x86_64-linux-gnu.so "${headers}/python3.11;${headers}")
  shapescope_python_module(shapescope_python_stable .abi3.so "${headers}/python3.13;${headers}" ${stable})
endif()
if(SHAPESCOPE_PYTHONS)
  add_dependencies(shapescope_python shapescope_python_stable)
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
