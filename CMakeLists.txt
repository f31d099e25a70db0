cmake_minimum_required(VERSION 3.22)
project(bitassay VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Fast NIST SP 800-22 randomness tests, with one calibrated verdict")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

option(BITASSAY_TESTS "Build the tests, examples and benchmarks" OFF)
option(BITASSAY_PYTHON "Build the Python package" OFF)
option(BITASSAY_UNITY "Compile each folder as one file, which takes a third of the time" ON)
option(BITASSAY_WERROR "Treat warnings as errors" OFF)
set(BITASSAY_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
option(BITASSAY_FUZZ "Build the fuzzer, which needs Clang" OFF)

# Fused multiply-adds would make results depend on the instruction set.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${BITASSAY_WERROR}>:-Werror>)
# A project that includes this one may have chosen no build type.
add_compile_options(-fno-semantic-interposition $<$<CONFIG:>:-O3> $<$<CONFIG:>:-DNDEBUG>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 gives it for every "literal" + std::string.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND BITASSAY_UNITY)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)  # It takes the sources for headers.
endif()
if(BITASSAY_SANITIZE)
  add_compile_options(-fsanitize=${BITASSAY_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${BITASSAY_SANITIZE})
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND BITASSAY_SANITIZE MATCHES address)
  add_compile_options(-Wno-maybe-uninitialized)  # GCC then gives it inside <regex>.
endif()
if(BITASSAY_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Libraries REQUIRED IMPORTED_TARGET fftw3 fftw3f libhwy>=1.0.3 libhwy-contrib libzstd
  mpfr protobuf sqlite3 xgboost)
find_path(PCG_INCLUDE_DIR pcg_random.hpp REQUIRED)
find_library(ONNX_PROTO onnx_proto REQUIRED)

find_library(LINEAR linear REQUIRED)
find_library(SQLITECPP SQLiteCpp REQUIRED)
find_library(SVM svm REQUIRED)

foreach(model wgan.onnx rns.rns)
  cmake_path(GET model STEM name)
  file(READ models/${model} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" ${name}_bytes "${hex}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS models/${model})
endforeach()
configure_file(models/built_in.cc.in built_in_models.cc)

file(GLOB library_sources CONFIGURE_DEPENDS src/*/*.cc generators/*.cc reports/*.cc reports/*/*.cc)
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.cc)
list(REMOVE_ITEM library_sources ${command_sources})

# Highway includes a kernel's file once for each instruction set, so kernels stay apart.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BITASSAY_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "src/kernels/[^/]*$|built_in_models")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# What the library, the command and the tests see, and the library's users do not.
add_library(bitassay_internal INTERFACE)
target_include_directories(bitassay_internal INTERFACE src generators reports)
target_include_directories(bitassay_internal SYSTEM INTERFACE ${PCG_INCLUDE_DIR})
target_compile_definitions(bitassay_internal INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)"
  ONNX_ML ONNX_NAMESPACE=onnx
  BITASSAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(bitassay_internal INTERFACE
  Boost::headers Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto
  ${SQLITECPP} PkgConfig::Libraries TBB::tbb ZLIB::ZLIB ${LINEAR} ${ONNX_PROTO} ${SVM}
  ${CMAKE_DL_LIBS})

add_library(bitassay STATIC ${library_sources} ${PROJECT_BINARY_DIR}/built_in_models.cc)
add_library(bitassay::bitassay ALIAS bitassay)
target_include_directories(bitassay PUBLIC include)
target_compile_features(bitassay PUBLIC cxx_std_20)
target_link_libraries(bitassay PRIVATE bitassay_internal)
compile_by_folder(bitassay)

add_executable(bitassay_command ${command_sources})
set_target_properties(bitassay_command PROPERTIES OUTPUT_NAME bitassay)
target_link_libraries(bitassay_command PRIVATE bitassay bitassay_internal CLI11::CLI11)
compile_by_folder(bitassay_command)

if(BITASSAY_PYTHON)
  add_subdirectory(python)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  add_subdirectory(packaging)
endif()

if(BITASSAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  if(NOT BITASSAY_SANITIZE)
    add_subdirectory(bench)
  endif()
endif()
