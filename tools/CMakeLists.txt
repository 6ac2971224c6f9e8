add_subdirectory(bisect)
add_subdirectory(driver)
add_subdirectory(explain)
