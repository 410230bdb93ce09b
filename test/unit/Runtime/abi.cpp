//===- abi.cpp - Prints the binary interface of the first release ---------===//
//
// This is built twice: with that release's headers, and with today's. Programs
// that were compiled for the release keep working only if both print the same.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/RuntimeVulkan.h"

#include <cstddef>
#include <iostream>
#include <typeinfo>

template <typename Function>
static void printFunction(const char *name, Function *function) {
  // The address is used, so this links only if the library exports it.
  Function *volatile address = function;
  std::cout << name << (address ? ": " : " is null: ")
            << typeid(Function).name() << "\n";
}

#define FUNCTION(name) printFunction(#name, name)
#define VALUE(expression) std::cout << #expression ": " << (expression) << "\n"
#define FIELD(type, field)                                                     \
  std::cout << #type "." #field ": " << typeid(decltype(type::field)).name()   \
            << " at " << offsetof(type, field) << " of " << sizeof(type)       \
            << "\n"

int main() {
  FUNCTION(tospirv_error_message);
  FUNCTION(tospirv_error_destroy);
  FUNCTION(tospirv_device_create);
  FUNCTION(tospirv_device_destroy);
  FUNCTION(tospirv_device_target);
  FUNCTION(tospirv_array_create);
  FUNCTION(tospirv_array_destroy);
  FUNCTION(tospirv_array_type);
  FUNCTION(tospirv_array_size);
  FUNCTION(tospirv_array_write);
  FUNCTION(tospirv_array_read);
  FUNCTION(tospirv_program_load);
  FUNCTION(tospirv_program_destroy);
  FUNCTION(tospirv_program_signature);
  FUNCTION(tospirv_program_call);
  FUNCTION(tospirv_device_wrap);
  FUNCTION(tospirv_array_wrap);
  FUNCTION(tospirv_array_range);

  VALUE(sizeof(tospirv_element));
  VALUE(TOSPIRV_I1);
  VALUE(TOSPIRV_I8);
  VALUE(TOSPIRV_I16);
  VALUE(TOSPIRV_I32);
  VALUE(TOSPIRV_I64);
  VALUE(TOSPIRV_F16);
  VALUE(TOSPIRV_BF16);
  VALUE(TOSPIRV_F32);
  VALUE(TOSPIRV_F64);
  VALUE(TOSPIRV_INDEX);

  FIELD(tospirv_type, element);
  FIELD(tospirv_type, rank);
  FIELD(tospirv_type, shape);
  FIELD(tospirv_signature, argument_count);
  FIELD(tospirv_signature, arguments);
  FIELD(tospirv_signature, result_count);
  FIELD(tospirv_signature, results);
  FIELD(tospirv_vulkan_device, get_instance_proc_addr);
  FIELD(tospirv_vulkan_device, instance);
  FIELD(tospirv_vulkan_device, api_version);
  FIELD(tospirv_vulkan_device, physical_device);
  FIELD(tospirv_vulkan_device, device);
  FIELD(tospirv_vulkan_device, create_info);
  FIELD(tospirv_vulkan_device, queue_family);
  FIELD(tospirv_vulkan_device, queue);
}
