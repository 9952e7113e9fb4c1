boldloop_layer(base base
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE spdlog::spdlog external::csv PkgConfig::sodium TBB::tbb Boost::headers
  PkgConfig::prometheus PkgConfig::utf8proc nlohmann_json::nlohmann_json)
target_include_directories(boldloop_base PUBLIC .)
set_source_files_properties(base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS BOLDLOOP_VERSION="${PROJECT_VERSION}")

boldloop_layer(imaging imaging
  PUBLIC boldloop_base Eigen3::Eigen Boost::headers
  PRIVATE hwy::hwy external::itk external::nifti2 ZLIB::ZLIB)
boldloop_layer(scanner scanner PUBLIC boldloop_imaging PRIVATE ${DCMTK_PARTS})
boldloop_layer(signal signal PUBLIC boldloop_imaging boldloop_models)
boldloop_layer(feedback feedback PUBLIC boldloop_signal)
boldloop_layer(store store
  PUBLIC boldloop_feedback boldloop_scanner boldloop_formats nlohmann_json::nlohmann_json
  PRIVATE tomlplusplus::tomlplusplus ZLIB::ZLIB)
boldloop_layer(render render
  PUBLIC boldloop_imaging nlohmann_json::nlohmann_json
  PRIVATE PNG::PNG PkgConfig::sodium)
boldloop_layer(offline offline PUBLIC boldloop_store boldloop_render)
boldloop_layer(study study PUBLIC boldloop_offline)
boldloop_layer(session session PUBLIC boldloop_study)
boldloop_layer(web web PUBLIC boldloop_session)
file(GLOB assets CONFIGURE_DEPENDS web/assets/*)
boldloop_embed(boldloop_web ${assets} ${CHART_JS})
boldloop_layer(net net PUBLIC boldloop_web PRIVATE boldloop_services external::grpc++_reflection OpenSSL::SSL)
boldloop_layer(doctor doctor PUBLIC boldloop_net PRIVATE boldloop_client)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(boldloop ${commands})
target_link_libraries(boldloop PRIVATE
  boldloop_doctor boldloop_client CLI11::CLI11 nlohmann_json::nlohmann_json)
boldloop_own_code(boldloop)

# The layers with parsers tell a fuzzer which paths they take.
if(BOLDLOOP_SANITIZE MATCHES address)
  set(coverage -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp,indirect-calls)
  foreach(layer base scanner store)
    target_compile_options(boldloop_${layer} PRIVATE ${coverage})
  endforeach()
  set_source_files_properties(imaging/nifti_reader.cpp PROPERTIES COMPILE_OPTIONS ${coverage})
endif()
if(BOLDLOOP_SANITIZE MATCHES thread)
  set_source_files_properties(base/parallel.cpp PROPERTIES COMPILE_DEFINITIONS BOLDLOOP_THREAD_SANITIZER)
endif()
