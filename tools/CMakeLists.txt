add_subdirectory(expression)
add_subdirectory(check)
add_subdirectory(command)
