if(NOT TARGET shapescope::core)
  include("${CMAKE_CURRENT_LIST_DIR}/libraries.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/shapescope-targets.cmake")
endif()
