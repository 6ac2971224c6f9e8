# What find_package(Lanewise) reads.
include(${CMAKE_CURRENT_LIST_DIR}/LanewiseTarget.cmake)

file(REAL_PATH ${CMAKE_CURRENT_LIST_DIR} Lanewise_HOME)
cmake_path(SET Lanewise_HOME NORMALIZE ${Lanewise_HOME}/../../lanewise)
lanewise_add_target(${Lanewise_HOME} ${Lanewise_HOME}/include Lanewise_NOT_FOUND_MESSAGE)
if(Lanewise_NOT_FOUND_MESSAGE)
  set(Lanewise_FOUND FALSE)
endif()
