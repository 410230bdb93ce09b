//===- Command.h - One piece of work for a device ---------------*- C++ -*-===//
//
// Commands are collected before their arrays have been given memory. So a
// command names each array by its index in a table, and the table of buffers
// and offsets is supplied only when the commands are recorded.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_COMMAND_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_COMMAND_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace mlir::tospirv::vulkan {

class Buffer;
struct Pipeline;

/// An entry of the table: where a storage starts.
struct BufferOffset {
  const Buffer *buffer;
  uint64_t offset;
};

/// A range of bytes that a command accesses.
struct Operand {
  /// The index, in the table, of the storage that holds the bytes.
  size_t storage;
  /// Counted from the start of that storage.
  uint64_t offset;
  uint64_t size;
  bool isWritten;
};

struct Command {
  enum class Kind : uint8_t {
    /// Runs `workgroups` workgroups of `pipeline`, with the operands as its
    /// bindings and `words` as its push constants.
    Launch,
    /// Copies the first operand to the second.
    Copy,
    /// Stores `words` in the operand.
    Update,
    /// Stores zeros in the operand.
    Zero,
  };

  Kind kind;
  std::vector<Operand> operands = {};
  std::vector<uint32_t> words = {};
  const Pipeline *pipeline = nullptr;
  std::array<uint32_t, 3> workgroups = {};
  /// The ID of the first workgroup. It is not 0 in a piece of a longer launch.
  std::array<uint32_t, 3> firstWorkgroup = {};
  /// The operations of a launch, or 0 if they are not known.
  uint64_t flops = 0;
};

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_COMMAND_H
