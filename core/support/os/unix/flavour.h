#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/support/os/descriptor.h"

// What Linux and macOS do differently.
namespace shapescope {

// A file that goes with the process, however that ends, unless it is given a name. macOS, FAT and NFS have none.
Descriptor unnamed_file_in(const std::string& folder);
bool give_name(const Descriptor& unnamed, const std::string& path);

// One that never has a name.
Descriptor scratch_file();

// Two connected descriptors that no other program inherits.
bool make_channel(std::array<int, 2>& ends);

// Of this process's address space.
uint64_t mapped_bytes();

char** environment();

}  // namespace shapescope
