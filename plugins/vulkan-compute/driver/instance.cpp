#include "driver/instance.hpp"

#include <algorithm>
#include <array>
#include <tenon/plugin/guard.hpp>

namespace tenon::vulkan {
namespace {

[[noreturn]] void unavailable(const std::string& why) {
  throw plugin::Failure(TENON_UNAVAILABLE, why);
}

VkBool32 pass_on(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                 VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                 const VkDebugUtilsMessengerCallbackDataEXT* data, void* user) {
  const auto& args = *static_cast<const tenon_open_args*>(user);
  args.log(args.host, TENON_LOG_ERROR, data->pMessage);
  return VK_FALSE;
}

VkDebugUtilsMessengerCreateInfoEXT messenger_info(const tenon_open_args* args) {
  return {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
          .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                             VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
          .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
          .pfnUserCallback = pass_on,
          .pUserData = const_cast<tenon_open_args*>(args)};
}

VkInstance create_instance(bool validates) {
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(loader()(nullptr, "vkCreateInstance"));
  if (create == nullptr || loader()(nullptr, "vkEnumerateInstanceVersion") == nullptr) {
    unavailable("the Vulkan loader is older than 1.1");
  }
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Tenon",
                                      .apiVersion = VK_API_VERSION_1_3};
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                              VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const auto synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT features{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                         .enabledValidationFeatureCount = 1,
                                         .pEnabledValidationFeatures = &synchronisation};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pNext = validates ? &features : nullptr,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = validates ? 1U : 0U,
                                  .ppEnabledLayerNames = &layer,
                                  .enabledExtensionCount = validates ? 2U : 0U,
                                  .ppEnabledExtensionNames = extensions.data()};
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = create(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
    unavailable("no Vulkan driver is installed");
  }
  if (result == VK_ERROR_LAYER_NOT_PRESENT) {
    unavailable("validate is set, and the Khronos validation layer is not installed");
  }
  if (result != VK_SUCCESS) {
    unavailable("starting Vulkan gave " + result_name(result));
  }
  return instance;
}

}  // namespace

Instance::Instance(const tenon_open_args* validating)
    : handle_(create_instance(validating != nullptr)) {
  api.load(handle_);
  const VkDebugUtilsMessengerCreateInfoEXT info = messenger_info(validating);
  if (validating != nullptr &&
      api.vkCreateDebugUtilsMessengerEXT(handle_, &info, nullptr, &messenger_) != VK_SUCCESS) {
    api.vkDestroyInstance(handle_, nullptr);
    unavailable("validate is set, and the validation layer's messages cannot be had");
  }
}

Instance::~Instance() {
  if (messenger_ != VK_NULL_HANDLE) {
    api.vkDestroyDebugUtilsMessengerEXT(handle_, messenger_, nullptr);
  }
  api.vkDestroyInstance(handle_, nullptr);
}

int Instance::compute_family(VkPhysicalDevice device) const {
  std::uint32_t count = 0;
  api.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  api.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  // One that does not draw leaves a desktop responsive.
  int chosen = -1;
  for (int family = 0; family < std::ssize(families); ++family) {
    const VkQueueFlags flags = families[family].queueFlags;
    if ((flags & VK_QUEUE_COMPUTE_BIT) != 0 &&
        (chosen < 0 || (flags & VK_QUEUE_GRAPHICS_BIT) == 0)) {
      chosen = family;
    }
  }
  return chosen;
}

std::vector<VkPhysicalDevice> Instance::devices() const {
  std::uint32_t count = 64;
  std::vector<VkPhysicalDevice> all(count);
  // A driver that is installed without its hardware fails here.
  all.resize(api.vkEnumeratePhysicalDevices(handle_, &count, all.data()) >= VK_SUCCESS ? count : 0);
  std::vector<VkPhysicalDevice> usable;
  for (const auto type :
       {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
        VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, VK_PHYSICAL_DEVICE_TYPE_OTHER,
        VK_PHYSICAL_DEVICE_TYPE_CPU}) {
    std::ranges::copy_if(all, std::back_inserter(usable), [&](VkPhysicalDevice device) {
      VkPhysicalDeviceProperties2 found{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
      api.vkGetPhysicalDeviceProperties2(device, &found);
      return found.properties.deviceType == type &&
             found.properties.apiVersion >= VK_API_VERSION_1_1 && compute_family(device) >= 0;
    });
  }
  if (usable.empty()) {
    unavailable(all.empty() ? "the Vulkan drivers find no device"
                            : "no device can compute with Vulkan 1.1 or later");
  }
  return usable;
}

}  // namespace tenon::vulkan
