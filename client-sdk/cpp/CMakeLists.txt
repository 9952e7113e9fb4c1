boldloop_layer(client src PUBLIC boldloop_messages PRIVATE boldloop_services Threads::Threads)
target_include_directories(boldloop_client PUBLIC include)
add_library(boldloop::client ALIAS boldloop_client)
