/* A Vulkan layer that counts what a GL asks of the driver. It is also preloaded, so that the program can read the counts.
 *
 * With VULKAN_PROBE_NO_COMPILER set it answers for the driver's compiler too: shaders and pipelines are empty handles,
 * and draws go no further. What is left of loading programs is then the GL's own work. It serves one device. */
#define _GNU_SOURCE
#define VK_NO_PROTOTYPES
#include "figures.h"
#include <stdlib.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

#define NEXT(name) static PFN_vk##name next_##name
NEXT(GetInstanceProcAddr);
NEXT(GetDeviceProcAddr);
NEXT(CmdBeginRendering);
NEXT(WaitForFences);
NEXT(WaitSemaphores);
NEXT(QueueWaitIdle);
NEXT(DeviceWaitIdle);
NEXT(CreateGraphicsPipelines);
NEXT(DestroyPipeline);

VulkanCounts vulkan_counts;
static int has_compiler;
static _Atomic uintptr_t handles;

static int is_draw_thread(void) { return gettid() == getpid(); }

static void count_attachment(const VkRenderingAttachmentInfo *attachment) {
    if (!attachment || !attachment->imageView) return;
    vulkan_counts.loads += attachment->loadOp == VK_ATTACHMENT_LOAD_OP_LOAD;
    vulkan_counts.stores += attachment->storeOp == VK_ATTACHMENT_STORE_OP_STORE;
}

static void CmdBeginRendering(VkCommandBuffer commands, const VkRenderingInfo *info) {
    vulkan_counts.passes++;
    for (uint32_t index = 0; index < info->colorAttachmentCount; index++) count_attachment(&info->pColorAttachments[index]);
    count_attachment(info->pDepthAttachment);
    next_CmdBeginRendering(commands, info);
}

static VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout) {
    vulkan_counts.waits += timeout && next_WaitForFences(device, count, fences, all, 0) == VK_TIMEOUT;
    return next_WaitForFences(device, count, fences, all, timeout);
}

static VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    vulkan_counts.waits += timeout && next_WaitSemaphores(device, info, 0) == VK_TIMEOUT;
    return next_WaitSemaphores(device, info, timeout);
}

static VkResult QueueWaitIdle(VkQueue queue) { return (void)vulkan_counts.waits++, next_QueueWaitIdle(queue); }
static VkResult DeviceWaitIdle(VkDevice device) { return (void)vulkan_counts.waits++, next_DeviceWaitIdle(device); }

static VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count, const VkGraphicsPipelineCreateInfo *infos,
                                        const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    vulkan_counts.compiles += is_draw_thread() ? count : 0;
    vulkan_counts.pipelines += count;
    if (has_compiler) return next_CreateGraphicsPipelines(device, cache, count, infos, allocator, pipelines);
    for (uint32_t index = 0; index < count; index++) pipelines[index] = (VkPipeline)++handles;
    return VK_SUCCESS;
}

static void DestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *allocator) {
    vulkan_counts.pipelines -= pipeline != VK_NULL_HANDLE;
    if (has_compiler) next_DestroyPipeline(device, pipeline, allocator);
}

static VkResult make_empty_shader(VkDevice device, const void *info, const void *allocator, VkShaderModule *shader) {
    (void)device, (void)info, (void)allocator;
    *shader = (VkShaderModule)++handles;
    return VK_SUCCESS;
}

static void do_nothing(void) {}

static int starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name) {
    PFN_vkVoidFunction next = next_GetDeviceProcAddr(device, name);
    if (!next) return NULL;
#define HOOK(function) \
    if (!strcmp(name, "vk" #function) || !strcmp(name, "vk" #function "KHR")) \
        return next_##function = (PFN_vk##function)next, (PFN_vkVoidFunction)function;
    HOOK(CmdBeginRendering) HOOK(WaitForFences) HOOK(WaitSemaphores) HOOK(QueueWaitIdle) HOOK(DeviceWaitIdle)
    HOOK(CreateGraphicsPipelines) HOOK(DestroyPipeline)
    if (!strcmp(name, "vkGetDeviceProcAddr")) return (PFN_vkVoidFunction)GetDeviceProcAddr;
    if (has_compiler) return next;
    if (!strcmp(name, "vkCreateShaderModule")) return (PFN_vkVoidFunction)make_empty_shader;
    int needs_shaders = starts_with(name, "vkCmdDraw") || !strcmp(name, "vkCmdBindPipeline") || !strcmp(name, "vkDestroyShaderModule");
    return needs_shaders ? do_nothing : next;
}

static VkInstance instance;

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator, VkInstance *made) {
    VkLayerInstanceCreateInfo *link = (void *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO || link->function != VK_LAYER_LINK_INFO) link = (void *)link->pNext;
    next_GetInstanceProcAddr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    has_compiler = !getenv("VULKAN_PROBE_NO_COMPILER");
    VkResult result = ((PFN_vkCreateInstance)next_GetInstanceProcAddr(NULL, "vkCreateInstance"))(info, allocator, made);
    instance = *made;
    return result;
}

static VkResult CreateDevice(VkPhysicalDevice adapter, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator, VkDevice *made) {
    VkLayerDeviceCreateInfo *link = (void *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO || link->function != VK_LAYER_LINK_INFO) link = (void *)link->pNext;
    next_GetDeviceProcAddr = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    return ((PFN_vkCreateDevice)next_GetInstanceProcAddr(instance, "vkCreateDevice"))(adapter, info, allocator, made);
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance of, const char *name) {
#define OWN(function) if (!strcmp(name, "vk" #function)) return (PFN_vkVoidFunction)function;
    OWN(GetInstanceProcAddr) OWN(GetDeviceProcAddr) OWN(CreateInstance) OWN(CreateDevice)
    return next_GetInstanceProcAddr ? next_GetInstanceProcAddr(of, name) : NULL;
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface) {
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    interface->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    interface->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
