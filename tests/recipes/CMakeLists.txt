cmake_minimum_required(VERSION 3.13)
project(shapes C)

find_package(arcprof 1.0 REQUIRED)
link_libraries(arcprof::arcprof)

add_library(shapes SHARED shapes.c)
add_executable(prog main.c)
target_link_libraries(prog PRIVATE shapes)
install(TARGETS prog shapes LIBRARY DESTINATION lib)

enable_testing()
foreach(number RANGE 1 16)
  add_test(NAME test${number} COMMAND prog)
endforeach()
