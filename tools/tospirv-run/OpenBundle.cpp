//===- OpenBundle.cpp - The bundle that the command line names ------------===//

#include "OpenBundle.h"
#include "Bundle/PortableTargets.h"
#include "Bundle/SingleFile.h"
#include "Compiler.h"
#include "Support/Error.h"

#include <algorithm>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// Compiles the program for the options' targets, or else for `device`. Returns
/// the path of the bundle, which is inside `scratch`.
static fs::path compile(const RunOptions &options,
                        const TargetDescription &device,
                        const fs::path &scratch) {
  std::vector<std::string> targets = options.targets;
  if (targets.empty()) {
    targets.push_back(toUTF8(scratch / "device.json"));
    writeFile(toPath(targets[0]), {asBytes(printTarget(device))});
  }
  // The compiler would take a name that starts with `-` for an option, and one
  // that starts with `@` for a file of options.
  std::string source = options.program;
  if (source != "-" && source.find_first_of("-@") == 0)
    source = "./" + source;

  fs::path directory = scratch / "bundle";
  std::vector<std::string> arguments = {source, "-o", toUTF8(directory)};
  for (const std::string &target : targets)
    arguments.push_back("--target=" + target);
  for (const std::string &file : options.weights)
    arguments.push_back("--weights=" + file);
  if (!options.listsFunctions)
    arguments.push_back("--function=" + options.function);
  if (options.demoteF64)
    arguments.emplace_back("--demote-f64");
  if (options.fastMath)
    arguments.emplace_back("--fast-math");
  if (options.debugInfo)
    arguments.emplace_back("-g");
  arguments.insert(arguments.end(), options.compileArguments.begin(),
                   options.compileArguments.end());
  runCompiler(std::move(arguments));
  return directory;
}

/// Returns a flag among `options` that only the compiler could use, or null.
static const char *findCompilerFlag(const RunOptions &options) {
  if (options.demoteF64)
    return "--demote-f64";
  if (options.fastMath)
    return "--fast-math";
  if (options.debugInfo)
    return "-g";
  if (!options.weights.empty())
    return "--weights";
  return options.compileArguments.empty() ? nullptr : "--compile-arg";
}

/// Leaves only the variants for the targets in `names`, in that order.
static void keepTargets(bundle::Manifest &manifest,
                        const std::vector<std::string> &names) {
  auto getName = [](const bundle::Variant &variant) {
    return variant.target.name;
  };
  std::vector<bundle::Variant> kept;
  for (const std::string &name : names) {
    bool isJSON = name.ends_with(".json") || isTargetText(name);
    std::string wanted = isJSON ? unwrap(lookupTarget(name)).name : name;
    size_t earlier = kept.size();
    for (const bundle::Variant &variant : manifest.variants)
      if (getName(variant) == wanted ||
          (wanted == kPortablePreset && lookupPortableTarget(getName(variant))))
        kept.push_back(variant);
    if (kept.size() == earlier)
      fail("the bundle has no target '", name, "'; its targets are '",
           join(manifest.variants, "', '", getName), "'");
  }
  manifest.variants = std::move(kept);
}

OpenBundle::OpenBundle(const RunOptions &options,
                       const TargetDescription &device) {
  fs::path path = toPath(options.program);
  std::error_code error;
  if (options.program != "-" && !fs::exists(fs::status(path, error)))
    fail("cannot read '", options.program, "': ", error.message());
  if (!bundle::isBundle(options.program)) {
    scratch.emplace("tospirv-run-");
    path = compile(options, device, scratch->getPath());
  } else if (const char *flag = findCompilerFlag(options)) {
    fail(flag, " is for a source file, and '", options.program,
         "' is a bundle");
  }
  manifest = reader.emplace(path).readManifest();
  if (!scratch && !options.targets.empty())
    keepTargets(manifest, options.targets);
}
