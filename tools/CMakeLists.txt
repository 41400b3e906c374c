add_subdirectory(expression)
add_subdirectory(command)
