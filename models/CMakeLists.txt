boldloop_layer(models . PUBLIC Eigen3::Eigen PRIVATE external::svm external::lbfgs PkgConfig::openblas Boost::headers)
target_include_directories(boldloop_models PUBLIC ${PROJECT_SOURCE_DIR})
