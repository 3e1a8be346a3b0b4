// Chooses a back end and loads it.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <dlfcn.h>

#include "api/library/handles.hpp"
#include "api/survey/plugins.hpp"

namespace lorentz::api::detail {
namespace {

/// Found as the library loads, since its path may be relative to a folder that the program then leaves.
// NOLINTNEXTLINE(bugprone-exception-escape,bugprone-throwing-static-initialization): only out of memory
const std::filesystem::path library_folder = []() noexcept {
  Dl_info info{};
  std::error_code unknown;
  dladdr(&library_folder, &info);
  return std::filesystem::canonical(info.dli_fname, unknown).parent_path();
}();

Backend& load(const Plugin& plugin, int device) {
  void* library = dlopen(plugin.file.c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto* entry = library != nullptr ? static_cast<PluginEntry*>(dlsym(library, "lorentz_plugin")) : nullptr;
  if (entry == nullptr) throw Failure(LORENTZ_NO_PLUGIN, "the plug-in " + plugin.name + " does not load: " + dlerror());
  if (std::strcmp(entry->version, lorentz_version()) != 0) {
    throw Failure(LORENTZ_NO_PLUGIN,
                  plugin.file.string() + " is of Lorentz " + entry->version + ", not " + lorentz_version());
  }
  return running(entry->start(device));
}

lorentz_context on_cpu(const Installed& installed, const std::string& reason) {
  const Plugin& plugin = choose_cpu(installed);
  return {load(plugin, 0), LORENTZ_BACKEND_CPU, plugin.name, reason};
}

lorentz_context on_cuda(const Installed& installed, int device) {
  const Driver driver = std::ranges::any_of(installed.plugins, &Plugin::cuda) ? ask_driver() : Driver();
  const Plugin& plugin = choose_cuda(installed, driver, device);
  const Gpu& gpu = driver.gpus[device];
  return {load(plugin, device), LORENTZ_BACKEND_CUDA, plugin.name,
          "device " + std::to_string(device) + " is " + gpu.name + ", sm_" + std::to_string(gpu.arch)};
}

lorentz_context on_either(const Installed& installed, int device) {
  try {
    return on_cuda(installed, device);
  } catch (const Failure& no_cuda) {
    try {
      return on_cpu(installed, no_cuda.what());
    } catch (const Failure& no_cpu) {
      throw Failure(no_cuda.status(), std::string(no_cuda.what()) + "; and " + no_cpu.what());
    }
  }
}

lorentz_context open_context(const lorentz_context_options& options) {
  const Installed installed = find_plugins(library_folder);
  if (options.backend == LORENTZ_BACKEND_CPU) return on_cpu(installed, "the caller asked for the CPU");
  if (options.backend == LORENTZ_BACKEND_CUDA) return on_cuda(installed, options.device);
  require(options.backend == LORENTZ_BACKEND_AUTO, "the back end is none of lorentz_backend's values");

  const char* variable = std::getenv("LORENTZ_BACKEND");
  const std::string wanted = variable != nullptr ? variable : "";
  if (wanted == "cpu") return on_cpu(installed, "LORENTZ_BACKEND is cpu");
  if (wanted == "cuda") return on_cuda(installed, options.device);
  if (!wanted.empty()) throw InputError("LORENTZ_BACKEND is '" + wanted + "', not cpu or cuda");
  return on_either(installed, options.device);
}

}  // namespace
}  // namespace lorentz::api::detail

using namespace lorentz::api::detail;

lorentz_status lorentz_context_create(const lorentz_context_options* options, lorentz_context** context) {
  return create(context, [&] { return open_context(or_defaults(options)); });
}

lorentz_status lorentz_context_describe(const lorentz_context* context, lorentz_context_info* info) {
  return guarded([&] {
    running(given(context, "the context").backend).describe(given(info, "info"));
    info->backend = context->kind;
    info->name = context->name.c_str();
    info->reason = context->reason.c_str();
  });
}

void lorentz_context_destroy(lorentz_context* context) { delete context; }

lorentz_status lorentz_allocate(const lorentz_context* context, lorentz_memory kind, size_t bytes, void** memory) {
  return guarded([&] {
    given(memory, "the place for the pointer") = nullptr;
    *memory = running(given(context, "the context").backend).allocate(kind, bytes);
  });
}

void lorentz_free(const lorentz_context* context, lorentz_memory kind, void* memory) {
  if (memory == nullptr) return;
  guarded([&] {
    Backend& backend = given(context, "the context").backend;
    backend.while_running([&] { backend.free(kind, memory); });
  });
}
