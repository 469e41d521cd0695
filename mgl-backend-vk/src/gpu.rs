//! The logical device, and ownership of its handles.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use ash::{ext, khr, vk};
use gpu_allocator::vulkan::Allocator;
use mgl_hal::{Adapter, Capabilities, Features, Platform, Result};
use parking_lot::Mutex;

use crate::adapter::{FeatureSet, Physical};
use crate::error::During;
use crate::exit;
use crate::instance::Instance;
use crate::memory;
use crate::sampler::Census;
use crate::tuning::Tuning;

pub struct Gpu {
    pub raw: ash::Device,
    pub capabilities: Capabilities,
    pub tuning: Tuning,
    pub physical: Physical,
    pub enabled: FeatureSet,
    pub has_format_lists: bool,
    /// Whether a pass can keep a target without loading it.
    pub skips_loads: bool,
    pub feedback: ext::transform_feedback::DeviceFn,
    pub condition: ext::conditional_rendering::DeviceFn,
    pub multi_draw: ext::multi_draw::DeviceFn,
    pub vertex_input: ext::vertex_input_dynamic_state::DeviceFn,
    pub dynamic: ext::extended_dynamic_state3::Device,
    pub indirect_count: khr::draw_indirect_count::DeviceFn,
    pub swapchain: khr::swapchain::Device,
    pub allocator: ManuallyDrop<Mutex<Allocator>>,
    pub samplers: Census,
    pub instance: Arc<Instance>,
    #[cfg(test)]
    pub faults: crate::tests::Faults,
}

impl Gpu {
    pub fn open(instance: Arc<Instance>, adapter: &Adapter) -> Result<Self> {
        let physical = Physical::describe(&instance, adapter.index)?;
        let supported = FeatureSet::supported(&instance, &physical);
        let mut capabilities = adapter.capabilities;
        capabilities.features &= supported.features(&physical);
        if !capabilities.has(Features::DYNAMIC_STATE) {
            capabilities.features -= Features::FULL_DYNAMIC_STATE;
        }
        if !capabilities.has(Features::FEEDBACK) {
            capabilities.features -= Features::PRIMITIVES_GENERATED_QUERY;
        }
        let (mut enabled, mut names) = supported.enabling(&capabilities);
        let lists_by_extension =
            physical.version < vk::API_VERSION_1_2 && physical.offers(khr::image_format_list::NAME);
        names.extend(lists_by_extension.then_some(khr::image_format_list::NAME));
        let skips_loads =
            capabilities.has(Features::DYNAMIC_RENDERING) && physical.offers(ext::load_store_op_none::NAME);
        names.extend(skips_loads.then_some(ext::load_store_op_none::NAME));
        names.extend((instance.platform != Platform::Headless).then_some(khr::swapchain::NAME));
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(physical.family).queue_priorities(&[1.0])];
        let info = enabled.chain(vk::DeviceCreateInfo::default().queue_create_infos(&queues), &mut names);
        let names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        // SAFETY: only what the device supports is enabled.
        let raw = unsafe { instance.raw.create_device(physical.raw, &info.enabled_extension_names(&names), None) };
        let raw = raw.during("opening the device")?;
        let allocator = memory::allocator(&instance, &physical, &raw).inspect_err(|_| {
            // SAFETY: nothing was made from the device.
            unsafe { raw.destroy_device(None) };
        })?;
        Ok(Self {
            capabilities,
            tuning: Tuning::new(&physical, &capabilities),
            has_format_lists: lists_by_extension || physical.version >= vk::API_VERSION_1_2,
            skips_loads,
            physical,
            enabled,
            feedback: ext::transform_feedback::Device::new(&instance.raw, &raw).fp().clone(),
            condition: ext::conditional_rendering::Device::new(&instance.raw, &raw).fp().clone(),
            multi_draw: ext::multi_draw::Device::new(&instance.raw, &raw).fp().clone(),
            vertex_input: ext::vertex_input_dynamic_state::Device::new(&instance.raw, &raw).fp().clone(),
            dynamic: ext::extended_dynamic_state3::Device::new(&instance.raw, &raw),
            indirect_count: khr::draw_indirect_count::Device::new(&instance.raw, &raw).fp().clone(),
            swapchain: khr::swapchain::Device::new(&instance.raw, &raw),
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            samplers: Census::default(),
            raw,
            instance,
            #[cfg(test)]
            faults: Default::default(),
        })
    }

    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.capabilities.has(features)
    }

    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.physical.properties.limits
    }

    /// Takes charge of a handle that `create` makes; `step` names it in an error.
    pub fn own<T: Destroy>(
        self: &Arc<Self>,
        step: &str,
        create: impl FnOnce(&ash::Device) -> ash::prelude::VkResult<T>,
    ) -> Result<Owned<T>> {
        Ok(Owned { raw: self.allocating(step, create)?, gpu: self.clone() })
    }

    /// Makes a call that may run out of memory, which is where tests make it do so.
    pub fn allocating<T>(&self, step: &str, call: impl FnOnce(&ash::Device) -> ash::prelude::VkResult<T>) -> Result<T> {
        #[cfg(test)]
        self.faults.allocation().during(step)?;
        call(&self.raw).during(step)
    }

    /// Makes all earlier writes visible to `stages`, after all earlier commands have finished.
    ///
    /// # Safety
    /// `commands` is recording, outside a pass.
    pub unsafe fn barrier(&self, commands: vk::CommandBuffer, stages: vk::PipelineStageFlags) {
        let mut access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        if stages.contains(vk::PipelineStageFlags::HOST) {
            access |= vk::AccessFlags::HOST_READ | vk::AccessFlags::HOST_WRITE;
        }
        let barrier =
            [vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(access)];
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: by the caller's promise.
        unsafe { self.raw.cmd_pipeline_barrier(commands, all, stages, Default::default(), &barrier, &[], &[]) };
    }

    /// Changes the layouts of images, between all earlier commands and all later ones.
    ///
    /// # Safety
    /// `commands` is recording, outside a pass, and the images outlive it.
    pub unsafe fn transition(&self, commands: vk::CommandBuffer, images: &[vk::ImageMemoryBarrier<'_>]) {
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: by the caller's promise.
        unsafe { self.raw.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], images) };
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if exit::has_begun() {
            return;
        }
        // SAFETY: every object holds the device, so none is left; the allocator is not used again.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}

/// A handle that a device destroys.
pub trait Destroy: Copy {
    /// # Safety
    /// The handle is the device's, and nothing uses it any more.
    unsafe fn destroy(self, gpu: &Gpu);
}

macro_rules! destroyers {
    ($($ty:ident: $table:ident.$function:ident,)+) => {$(
        impl Destroy for vk::$ty {
            unsafe fn destroy(self, gpu: &Gpu) {
                // SAFETY: by the caller's promise.
                unsafe { gpu.$table.$function(self, None) }
            }
        }
    )+};
}

destroyers! {
    Buffer: raw.destroy_buffer,
    BufferView: raw.destroy_buffer_view,
    CommandPool: raw.destroy_command_pool,
    DescriptorPool: raw.destroy_descriptor_pool,
    DescriptorSetLayout: raw.destroy_descriptor_set_layout,
    Fence: raw.destroy_fence,
    Framebuffer: raw.destroy_framebuffer,
    Image: raw.destroy_image,
    ImageView: raw.destroy_image_view,
    Pipeline: raw.destroy_pipeline,
    PipelineCache: raw.destroy_pipeline_cache,
    PipelineLayout: raw.destroy_pipeline_layout,
    QueryPool: raw.destroy_query_pool,
    RenderPass: raw.destroy_render_pass,
    Sampler: raw.destroy_sampler,
    Semaphore: raw.destroy_semaphore,
    ShaderModule: raw.destroy_shader_module,
    SwapchainKHR: swapchain.destroy_swapchain,
}

/// A handle that is destroyed on drop. Whoever records it into a batch keeps it until that batch has finished.
pub struct Owned<T: Destroy> {
    pub raw: T,
    gpu: Arc<Gpu>,
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        if exit::has_begun() {
            return;
        }
        // SAFETY: batches keep what they use, so the last owner drops a handle that is idle.
        unsafe { self.raw.destroy(&self.gpu) };
    }
}
