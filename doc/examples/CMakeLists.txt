# Builds two examples against an installed Ashlar. For another prefix, set CMAKE_PREFIX_PATH.
cmake_minimum_required(VERSION 3.13)
project(ashlar_examples C CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(ASHLAR REQUIRED IMPORTED_TARGET ashlar)

add_executable(first first.c)
target_link_libraries(first PRIVATE PkgConfig::ASHLAR)

add_executable(squares squares.cpp)
target_link_libraries(squares PRIVATE PkgConfig::ASHLAR)
