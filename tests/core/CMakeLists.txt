# These need only cmocka and the library, so they also run cross-built and under ThreadSanitizer.
add_library(test-world STATIC world.c meter.c)
target_include_directories(test-world PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test-world PUBLIC dispatchbench-core PkgConfig::CMOCKA Threads::Threads)

foreach(name categories startup mutation objects random failure misuse scale name_hash tuned parts
             model_caches model_flushes model_attaching small_lists sites)
  string(REPLACE _ - title core-${name})
  add_cmocka_test(${title} SOURCES test_${name}.c LIBRARIES test-world)
endforeach()

# tuned with each of its parts left out, built as a plug-in is.
foreach(part nothing invalidation index cache selector_table)
  add_library(tuned-without-${part} OBJECT ${PROJECT_SOURCE_DIR}/dispatch/strategies/tuned.c)
  target_compile_definitions(tuned-without-${part} PRIVATE WITHOUT=${part} db_plugin_strategy=without_${part})
  target_link_libraries(tuned-without-${part} PRIVATE dispatchbench-core)
  target_link_libraries(test-core-random PRIVATE tuned-without-${part})
  target_link_libraries(test-core-parts PRIVATE tuned-without-${part})
endforeach()

add_cmocka_test(core-threads SOURCES test_threads.c LIBRARIES test-world LABELS threads)
add_cmocka_test(core-unregistered SOURCES test_unregistered.c LIBRARIES test-world LABELS threads)

# The generator of call sites needs only the library too, so both of its back ends can be tested.
set(generator aarch64.c code.c nearby_memory.c x86_64.c)
list(TRANSFORM generator PREPEND ${PROJECT_SOURCE_DIR}/bench/sites/)
add_cmocka_test(core-site-code SOURCES test_site_code.c ${generator} LIBRARIES test-world)
target_include_directories(test-core-site-code PRIVATE ${PROJECT_SOURCE_DIR}/bench)

add_executable(example-person ${PROJECT_SOURCE_DIR}/examples/person.c)
target_link_libraries(example-person PRIVATE dispatchbench-core)
add_test(NAME core-example-status COMMAND example-person)
# Associated objects are released in no set order.
add_test(NAME core-example-output COMMAND example-person)
set_tests_properties(core-example-output PROPERTIES PASS_REGULAR_EXPRESSION "^a person
a person of 180 cm and 75 kg
average height: 170 cm
protocol: Measurable
properties: height, weight
(released 180\nreleased 75|released 75\nreleased 180)
$")
