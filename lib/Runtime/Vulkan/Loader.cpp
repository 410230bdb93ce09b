//===- Loader.cpp - Finding the Vulkan loader -----------------------------===//

#include "Runtime/Vulkan/Loader.h"
#include "Support/Error.h"
#include "Support/System.h"

#include <array>
#include <functional>

using namespace mlir::tospirv;

// The loader's names, in the order in which they are tried.
#if defined(_WIN32)
constexpr std::array kNames = {"vulkan-1.dll"};
constexpr const char *kAdvice = "install the driver from your GPU's maker, "
                                "which comes with the Vulkan loader";
#elif defined(__APPLE__)
// macOS has no Vulkan of its own. An application may bring the loader, and the
// Vulkan SDK and Homebrew put it in folders that are not searched by default.
// MoltenVK, the driver, also works without it.
constexpr std::array kNames = {
    "libvulkan.1.dylib",
    "libvulkan.dylib",
    "@executable_path/../Frameworks/libvulkan.1.dylib",
    "/usr/local/lib/libvulkan.1.dylib",
    "/opt/homebrew/lib/libvulkan.1.dylib",
    "libMoltenVK.dylib",
    "@executable_path/../Frameworks/libMoltenVK.dylib",
    "/usr/local/lib/libMoltenVK.dylib",
    "/opt/homebrew/lib/libMoltenVK.dylib"};
constexpr const char *kAdvice = "install the Vulkan SDK, or MoltenVK (with "
                                "Homebrew: brew install molten-vk)";
#elif defined(__ANDROID__)
constexpr std::array kNames = {"libvulkan.so"};
constexpr const char *kAdvice =
    "Vulkan 1.1 comes with the device's system, from Android 9 on";
#else
constexpr std::array kNames = {"libvulkan.so.1", "libvulkan.so"};
constexpr const char *kAdvice =
    "install the Vulkan loader and your GPU's driver, or, to run on the CPU, "
    "lavapipe (on Debian and Ubuntu: apt install libvulkan1 "
    "mesa-vulkan-drivers)";
#endif

PFN_vkGetInstanceProcAddr vulkan::openLoader() {
  for (const char *name : kNames)
    if (os::Function entry = os::loadFunction(name, "vkGetInstanceProcAddr"))
      return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
  failWithoutDriver("cannot load " + join(kNames, " or ", std::identity()));
}

void vulkan::failWithoutDriver(const std::string &cause) {
  fail(cause, "; ", kAdvice);
}
