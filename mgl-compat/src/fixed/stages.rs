//! What happens before each draw: choosing the generated stages, and bringing built-in uniforms up to date.

use super::fragment::{FragmentKey, IMAGE_UNIT, ImagePart};
use super::glsl::UNIFORM_PREFIX;
use super::textures::EnabledTextures;
use super::uniforms::{BuiltinUniforms, Sources};
use super::vertex::{VertexKey, Wanted};
use crate::Layer;
use crate::math::Vec4;
use crate::state::{Changes, Switch};
use mgl_core::raw::StageProgram;
use mgl_core::{ClampTarget, Context};
use mgl_state::Result;
use mgl_state::pipeline::PipelineState;
use mgl_state::program::{ProgramFlags, Reflection, ShaderStage};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::hash::Hash;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

/// What a draw's vertices are, which decides who processes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Geometry {
    #[default]
    Ordinary,
    /// Lit already.
    Lit,
    /// The fragments of a pixel rectangle, which skip every stage before rasterisation. Unless they are `shaded`, they
    /// skip the fragment stage too.
    Pixels { shaded: bool, image: Option<ImagePart> },
}

/// Generated programs for one stage.
struct Generated<K> {
    programs: Vec<(StageProgram, BuiltinUniforms)>,
    by_key: FxHashMap<K, usize>,
    current: Option<(K, usize)>,
}

impl<K> Default for Generated<K> {
    fn default() -> Self {
        Self { programs: Vec::new(), by_key: FxHashMap::default(), current: None }
    }
}

impl<K: Copy + Eq + Hash> Generated<K> {
    /// Makes a key's program the current one, and tells whether that is a change.
    fn select(
        &mut self,
        gl: &mut Context,
        stage: ShaderStage,
        key: Option<K>,
        source: fn(&K) -> String,
    ) -> Result<bool> {
        if self.current.as_ref().map(|(key, _)| key) == key.as_ref() {
            return Ok(false);
        }
        self.current = match key {
            None => None,
            Some(key) => {
                Some((key, self.by_key.get(&key).copied().map_or_else(|| self.build(gl, stage, key, source), Ok)?))
            }
        };
        Ok(true)
    }

    #[cold]
    fn build(&mut self, gl: &mut Context, stage: ShaderStage, key: K, source: fn(&K) -> String) -> Result<usize> {
        let program = gl.build_stage(stage, &source(&key))?;
        let values = program.uniforms();
        for unit in 0..=IMAGE_UNIT as i32 {
            let location = values.location(&format!("{UNIFORM_PREFIX}Texture_{unit}"));
            values.set(location.map_or(-1, |location| location as i32), 1, &[unit])?;
        }
        let builtins = BuiltinUniforms::new(values.reflection(), true);
        self.by_key.insert(key, self.programs.len());
        self.programs.push((program, builtins));
        Ok(self.programs.len() - 1)
    }

    fn current(&self) -> Option<&(StageProgram, BuiltinUniforms)> {
        self.programs.get(self.current.as_ref()?.1)
    }
}

/// What the application's programs leave to the layer.
#[derive(Default)]
struct UserStages {
    stamp: Option<u64>,
    has_vertex: bool,
    has_fragment: bool,
    /// There is a geometry or tessellation stage.
    remakes_primitives: bool,
    flags: ProgramFlags,
    /// What its fragment stage reads, or all there is if another stage comes before that.
    wanted: Wanted,
    with_builtins: SmallVec<[(StageProgram, Arc<BuiltinUniforms>); 1]>,
    /// By address, which the weak reference keeps from being used again.
    known: FxHashMap<usize, (Weak<Reflection>, Arc<BuiltinUniforms>)>,
}

impl UserStages {
    fn update(&mut self, gl: &mut Context) {
        (self.has_vertex, self.has_fragment, self.wanted) = (false, false, Wanted::default());
        (self.remakes_primitives, self.flags) = (false, ProgramFlags::empty());
        self.with_builtins.clear();
        for (stage, values) in ShaderStage::ALL[..ShaderStage::Compute.index()].iter().zip(gl.stage_programs()) {
            let Some(values) = values else { continue };
            let reflection = values.reflection();
            self.flags |= reflection.flags;
            match stage {
                ShaderStage::Vertex => self.has_vertex = true,
                ShaderStage::Fragment => {
                    self.has_fragment = true;
                    self.wanted.tex_coords |= reflection.tex_coords_read as u8;
                    self.wanted.fog |= reflection.flags.contains(ProgramFlags::READS_FOG_COORD);
                }
                _ => (self.wanted, self.remakes_primitives) = (Wanted { tex_coords: u8::MAX, fog: true }, true),
            }
            let is_listed =
                self.with_builtins.iter().any(|(listed, _)| std::ptr::eq(listed.uniforms(), values.uniforms()));
            if reflection.flags.contains(ProgramFlags::BUILTIN_UNIFORMS) && !is_listed {
                if self.known.len() == self.known.capacity() {
                    self.known.retain(|_, (reflection, _)| reflection.strong_count() > 0);
                }
                let new = || (Arc::downgrade(reflection), Arc::new(BuiltinUniforms::new(reflection, false)));
                let builtins = self.known.entry(Arc::as_ptr(reflection).addr()).or_insert_with(new).1.clone();
                self.with_builtins.push((values, builtins));
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Stages {
    user: UserStages,
    /// The application's programs need nothing of the layer.
    pub idle: bool,
    geometry: Geometry,
    clamps_fragments: bool,
    textures: EnabledTextures,
    vertex: Generated<VertexKey>,
    fragment: Generated<FragmentKey>,
    /// Whether the clip planes in clip space follow the projection.
    planes_are_current: bool,
    /// The corner and the zoom of the image that is being drawn.
    pub image_place: Vec4,
}

impl Stages {
    pub fn has_fixed_vertex(&self) -> bool {
        !self.user.has_vertex
    }

    pub fn has_fixed_fragment(&self) -> bool {
        !self.user.has_fragment
    }

    #[inline]
    pub fn has_user_builtins(&self) -> bool {
        !self.user.with_builtins.is_empty()
    }

    pub fn remakes_primitives(&self) -> bool {
        self.user.remakes_primitives
    }

    /// Whether a shader can tell how vertices were assembled, or in how many draws.
    pub fn sees_primitives(&self) -> bool {
        self.user.remakes_primitives || self.user.flags.contains(ProgramFlags::READS_PRIMITIVE_ID)
    }

    pub fn has_flat_values(&self, pipeline: &PipelineState) -> bool {
        pipeline.legacy.flat_shading || self.user.flags.contains(ProgramFlags::FLAT_INPUTS)
    }

    pub fn numbers_vertices(&self) -> bool {
        self.user.flags.contains(ProgramFlags::READS_VERTEX_ID)
    }
}

impl Layer<'_> {
    /// Readies the stages for a draw.
    #[inline]
    pub(crate) fn prepare(&mut self, geometry: Geometry) -> Result<()> {
        let stages = &self.state.stages;
        let is_idle =
            stages.idle && geometry == Geometry::Ordinary && stages.user.stamp == Some(self.gl.program_stamp());
        if is_idle { Ok(()) } else { self.prepare_fully(geometry) }
    }

    /// Takes note of the application's programs.
    #[inline]
    pub(crate) fn follow_programs(&mut self) {
        let (stages, stamp) = (&mut self.state.stages, Some(self.gl.program_stamp()));
        if stages.user.stamp != stamp {
            stages.user.update(self.gl);
            (stages.user.stamp, stages.idle, self.state.changes) = (stamp, false, Changes::all());
        }
    }

    #[inline(never)]
    fn prepare_fully(&mut self, geometry: Geometry) -> Result<()> {
        let clamps = self.clamps(ClampTarget::Fragment);
        self.follow_programs();
        self.state.wake();
        let (gl, state) = (&mut *self.gl, &mut *self.state);
        let stages = &mut state.stages;
        if stages.geometry != geometry || stages.clamps_fragments != clamps {
            (stages.geometry, stages.clamps_fragments, state.changes) = (geometry, clamps, Changes::all());
        }
        if state.changes.contains(Changes::TEXTURE_TARGETS) {
            stages.textures.choose(&state.settings.units);
        }
        if !stages.user.has_fragment && stages.textures.poll(gl) {
            state.changes |= Changes::KEYS;
        }
        let switched = if state.changes.contains(Changes::KEYS) { self.select_stages()? } else { [false; 2] };
        let changes = std::mem::take(&mut self.state.changes) | Changes::POINTS;
        let Stages { user, idle, .. } = &mut self.state.stages;
        *idle = user.has_vertex && user.has_fragment && user.with_builtins.is_empty() && geometry == Geometry::Ordinary;
        self.update_clip_planes(changes);
        self.update_uniforms(changes, switched);
        Ok(())
    }

    /// Tells whether the vertex and the fragment stage have another program now.
    fn select_stages(&mut self) -> Result<[bool; 2]> {
        let (gl, state) = (&mut *self.gl, &mut *self.state);
        let (settings, stages) = (&state.settings, &mut state.stages);
        let (user, geometry) = (&stages.user, stages.geometry);
        let fixed_vertex = !user.has_vertex || geometry != Geometry::Ordinary;
        let mut fragment = match geometry {
            Geometry::Pixels { shaded: false, .. } => Some(FragmentKey::default()),
            _ => (!user.has_fragment)
                .then(|| FragmentKey::new(settings, &stages.textures.sampled, fixed_vertex, stages.clamps_fragments)),
        };
        if let (Some(key), Geometry::Pixels { image, .. }) = (&mut fragment, geometry) {
            key.image = image;
        }
        let own = fragment.as_ref().map(FragmentKey::wanted).unwrap_or_default();
        let wanted = Wanted { tex_coords: own.tex_coords | user.wanted.tex_coords, fog: own.fog || user.wanted.fog };
        let vertex = fixed_vertex.then(|| match geometry {
            Geometry::Ordinary => VertexKey::new(settings, &state.matrices, wanted),
            Geometry::Lit => VertexKey::new(settings, &state.matrices, wanted).with_given_colors(),
            Geometry::Pixels { .. } => VertexKey::untransformed(wanted),
        });
        let switched = [
            stages.vertex.select(gl, ShaderStage::Vertex, vertex, VertexKey::source)?,
            stages.fragment.select(gl, ShaderStage::Fragment, fragment, FragmentKey::source)?,
        ];
        let is_pixels = matches!(geometry, Geometry::Pixels { .. });
        let programs =
            [stages.vertex.current(), stages.fragment.current()].map(|current| current.map(|(program, _)| program));
        gl.substitute_stages(programs, is_pixels);

        let two_sided =
            fixed_vertex && !is_pixels && settings.switches.has(Switch::Lighting) && settings.lighting.two_sided;
        let attenuated = vertex.is_some_and(|key| key.attenuates_points);
        let legacy = &gl.pipeline_state().legacy;
        if (legacy.two_sided_lighting, legacy.attenuated_points) != (two_sided, attenuated) {
            let legacy = gl.legacy_raster();
            (legacy.two_sided_lighting, legacy.attenuated_points) = (two_sided, attenuated);
        }
        Ok(switched)
    }

    fn update_clip_planes(&mut self, changes: Changes) {
        let Stages { planes_are_current: is_current, user, idle, .. } = &mut self.state.stages;
        *is_current &= !changes.intersects(Changes::PROJECTION | Changes::CLIP_PLANES);
        // An idle layer does not notice when a plane is enabled.
        if !*is_current && (*idle || self.gl.pipeline_state().enabled.clip_distances() != 0) {
            // A shader that writes no clip vertex has its position set against the planes as they are (GLSL 1.30 §7.1).
            let to_clip_space = match user.has_vertex || user.remakes_primitives {
                true => crate::Matrix::IDENTITY,
                false => self.state.matrices.projection.top.inverse().transpose(),
            };
            let legacy = &self.gl.pipeline_state().legacy;
            let planes = legacy.eye_clip_planes.map(|plane| &to_clip_space * plane);
            if legacy.clip_space_clip_planes != planes {
                self.gl.legacy_raster().clip_space_clip_planes = planes;
            }
            *is_current = true;
        }
    }

    fn update_uniforms(&mut self, changes: Changes, switched: [bool; 2]) {
        let (state, stages) = (&*self.state, &self.state.stages);
        let pipeline = self.gl.pipeline_state();
        let sources = Sources {
            settings: &state.settings,
            matrices: &state.matrices,
            pipeline,
            clamps_fragments: stages.clamps_fragments,
            image_place: stages.image_place,
        };
        let mut written = Range { start: u32::MAX, end: 0 };
        for (current, switched) in [stages.vertex.current(), stages.fragment.current()].into_iter().zip(switched) {
            let Some((program, builtins)) = current else { continue };
            builtins.update(if switched { Changes::all() } else { changes }, &sources, program, &mut written);
        }
        let is_overwritten = !state.has_own_builtins();
        if is_overwritten {
            state.shared.builtins_writer.store(state.number, Relaxed);
        }
        for (values, builtins) in &stages.user.with_builtins {
            builtins.update(if is_overwritten { Changes::all() } else { changes }, &sources, values, &mut written);
        }
        if !written.is_empty() {
            self.gl.uniforms_changed(written);
        }
    }
}
