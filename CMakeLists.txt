cmake_minimum_required(VERSION 3.22)
project(bitassay VERSION 0.1.0 LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(BITASSAY_TESTS "Build the tests, examples and benchmarks" OFF)
option(BITASSAY_WERROR "Treat warnings as errors" OFF)
option(BITASSAY_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(BITASSAY_FUZZ "Build the fuzzer, which needs Clang" OFF)

# Fused multiply-adds would make results depend on the instruction set.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${BITASSAY_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 gives it for every "literal" + std::string.
endif()
if(BITASSAY_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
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
pkg_check_modules(Libraries REQUIRED IMPORTED_TARGET fftw3 fftw3f libhwy>=1.0.3 libzstd mpfr
  protobuf)
find_path(PCG_INCLUDE_DIR pcg_random.hpp REQUIRED)
find_library(ONNX_PROTO onnx_proto REQUIRED)

file(READ models/wgan.onnx wgan_hex HEX)
string(REGEX REPLACE ".." "\\\\x\\0" wgan_bytes "${wgan_hex}")
configure_file(models/built_in.cc.in built_in_models.cc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS models/wgan.onnx)

file(GLOB library_sources CONFIGURE_DEPENDS src/*/*.cc generators/*.cc reports/*.cc)
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.cc)
list(REMOVE_ITEM library_sources ${command_sources})

# What the library, the command and the tests see, and the library's users do not.
add_library(bitassay_internal INTERFACE)
target_include_directories(bitassay_internal INTERFACE src generators reports)
target_include_directories(bitassay_internal SYSTEM INTERFACE ${PCG_INCLUDE_DIR})
target_compile_definitions(bitassay_internal INTERFACE
  HWY_DISABLED_TARGETS=HWY_SSSE3 ONNX_ML ONNX_NAMESPACE=onnx)
target_link_libraries(bitassay_internal INTERFACE
  Boost::headers Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto
  PkgConfig::Libraries TBB::tbb ZLIB::ZLIB ${ONNX_PROTO} ${CMAKE_DL_LIBS})

add_library(bitassay STATIC ${library_sources} ${PROJECT_BINARY_DIR}/built_in_models.cc)
add_library(bitassay::bitassay ALIAS bitassay)
target_include_directories(bitassay PUBLIC include)
target_compile_features(bitassay PUBLIC cxx_std_20)
target_link_libraries(bitassay PRIVATE bitassay_internal)
set_source_files_properties(src/catalog/catalog.cc PROPERTIES
  COMPILE_DEFINITIONS BITASSAY_VERSION="${PROJECT_VERSION}")

add_executable(bitassay_command ${command_sources})
set_target_properties(bitassay_command PROPERTIES OUTPUT_NAME bitassay)
target_link_libraries(bitassay_command PRIVATE bitassay bitassay_internal CLI11::CLI11)

if(BITASSAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
