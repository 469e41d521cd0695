//! What transform feedback captures, from the `xfb_*` qualifiers or else from the API's list (GL 4.6 §11.1.2.1).

use std::collections::BTreeMap;

use mgl_ir::layout::round_up;
use mgl_ir::{Module, Qualifiers, ScalarKind, Storage, Type, VarId};
use mgl_state::program::{DataType, Feedback, FeedbackBuffer, FeedbackVarying};

use super::entries::Entry;
use super::interface::varying_entries;
use crate::link::{Result, require};
use crate::varying::{Leaf, leaves};
use crate::{Limits, LinkError, LinkOptions};

/// One scalar or vector that is captured.
#[derive(Clone, Debug)]
pub struct Capture {
    pub variable: VarId,
    pub leaf: Leaf,
    pub binding: u32,
    /// In bytes, within the buffer's record.
    pub offset: u32,
}

impl Capture {
    pub fn stream(&self) -> u32 {
        self.leaf.qualifiers.stream.unwrap_or(0)
    }
}

#[derive(Default)]
struct Buffer {
    end: u32,
    has_doubles: bool,
    stream: Option<u32>,
}

struct Collector<'a> {
    module: &'a Module,
    limits: &'a Limits,
    captures: Vec<Capture>,
    buffers: BTreeMap<u32, Buffer>,
    /// Their `buffer` is a binding point until the list of buffers is complete.
    varyings: Vec<FeedbackVarying>,
}

pub fn reflect(module: Option<&Module>, options: &LinkOptions, feedback: &mut Feedback) -> Result<Vec<Capture>> {
    feedback.separate = options.feedback_separate;
    let Some(module) = module.filter(|module| module.stage != mgl_ir::Stage::TessControl) else {
        require!(
            options.feedback_varyings.is_empty(),
            "there are feedback varyings, but no stage to capture them from"
        );
        return Ok(Vec::new());
    };
    let limits = &options.context.limits;
    let mut collector =
        Collector { module, limits, captures: Vec::new(), buffers: BTreeMap::new(), varyings: Vec::new() };
    if module.layout.uses_xfb {
        collector.collect_qualified()?;
    } else if module.version.profile != mgl_ir::Profile::Spirv {
        collector.collect_listed(&options.feedback_varyings, options.feedback_separate)?;
    }
    collector.finish(feedback)
}

impl Collector<'_> {
    fn collect_listed(&mut self, names: &[String], separate: bool) -> Result {
        let limits = self.limits;
        require!(
            !separate || names.len() <= limits.max_transform_feedback_separate_attribs as usize,
            "there are too many separate feedback varyings"
        );
        let mut binding = 0;
        for name in names {
            let offset = self.buffers.get(&binding).map_or(0, |buffer| buffer.end);
            let skipped = name
                .strip_prefix("gl_SkipComponents")
                .and_then(|count| ["1", "2", "3", "4"].iter().position(|c| *c == count));
            if name == "gl_NextBuffer" || skipped.is_some() {
                require!(!separate, "`{name}` cannot be used with GL_SEPARATE_ATTRIBS");
                let array_size = skipped.map_or(0, |position| position as u32 + 1);
                self.varyings.push(FeedbackVarying {
                    name: name.clone(),
                    data_type: DataType::None,
                    array_size,
                    buffer: None,
                    offset,
                });
                match skipped {
                    Some(_) => self.buffers.entry(binding).or_default().end += 4 * array_size,
                    None => binding += 1,
                }
                continue;
            }
            let (variable, entry) = self.find(name)?;
            require!(
                !self
                    .captures
                    .iter()
                    .any(|other| other.variable == variable && other.leaf.path.starts_with(&entry.path)),
                "the feedback varying `{name}` is listed more than once"
            );
            let end = self.capture(variable, &entry, name.clone(), binding, offset)?;
            if separate {
                let limit = limits.max_transform_feedback_separate_components;
                require!(end / 4 <= limit, "the feedback varying `{name}` has more than {limit} components");
                binding += 1;
            }
        }
        Ok(())
    }

    /// The output, or the element of one, that has a name.
    fn find(&self, name: &str) -> Result<(VarId, Entry)> {
        for (id, output) in self.module.globals_in(Storage::Output) {
            for entry in varying_entries(self.module.stage, output) {
                let Some(subscript) = name.strip_prefix(&entry.name) else { continue };
                if subscript.is_empty() {
                    return Ok((id, entry));
                }
                let index = subscript.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.parse::<u32>().ok());
                if let Some(index) = index.filter(|&index| index < entry.array_size().unwrap_or(0)) {
                    let path = entry.path.iter().copied().chain([index]).collect();
                    return Ok((id, Entry { name: name.to_owned(), ty: entry.ty.innermost().clone(), path }));
                }
            }
        }
        Err(LinkError::new(format_args!(
            "the feedback varying `{name}` is no output of the {} shader",
            self.module.stage.name()
        )))
    }

    fn collect_qualified(&mut self) -> Result {
        let mut found = Vec::new();
        for (id, output) in self.module.globals_in(Storage::Output) {
            let dimensions = crate::varying::dimensions(&output.ty);
            let Qualifiers { xfb_buffer, xfb_offset, .. } = output.qualifiers;
            let (mut next, mut element, mut previous) = (xfb_offset, 0, Vec::new());
            for entry in varying_entries(self.module.stage, output) {
                let mut binding = xfb_buffer.unwrap_or(0);
                if output.ty.is_block() {
                    // Each element of an array of blocks goes to the next buffer.
                    let (indices, member) = (&entry.path[..dimensions], &entry.path[..=dimensions]);
                    if !previous.is_empty() && !previous.starts_with(indices) {
                        (next, element) = (xfb_offset, element + 1);
                    }
                    let declared = &output.ty.innermost().members()[entry.path[dimensions] as usize];
                    if previous != member {
                        let follows = next.filter(|_| xfb_offset.is_some());
                        next = declared
                            .qualifiers
                            .xfb_offset
                            .or(follows.map(|next| round_up(next, alignment(&declared.ty))));
                    }
                    binding = declared.qualifiers.xfb_buffer.unwrap_or(binding).saturating_add(element);
                    previous = member.to_vec();
                }
                if let Some(offset) = next.map(|next| round_up(next, alignment(&entry.ty))) {
                    next = Some(
                        offset.saturating_add(4 * entry.ty.flat_length() * crate::varying::words(entry.ty.innermost())),
                    );
                    found.push((binding, offset, id, entry));
                }
            }
        }
        found.sort_by_key(|&(binding, offset, ..)| (binding, offset));
        for (binding, offset, variable, entry) in found {
            let end = self.buffers.get(&binding).map_or(0, |buffer| buffer.end);
            require!(offset >= end, "`{}` overlaps another output at xfb_offset {offset}", entry.name);
            self.capture(variable, &entry, entry.name.clone(), binding, offset)?;
        }
        Ok(())
    }

    /// Captures an entry, and gives the offset of its end.
    fn capture(&mut self, variable: VarId, entry: &Entry, name: String, binding: u32, offset: u32) -> Result<u32> {
        let limit = self.limits.max_transform_feedback_interleaved_components;
        let buffer = self.buffers.entry(binding).or_default();
        buffer.end = offset;
        for leaf in leaves(self.module.stage, &self.module[variable]) {
            if leaf.path.starts_with(&entry.path) {
                let capture = Capture { variable, leaf, binding, offset: buffer.end };
                require!(
                    *buffer.stream.get_or_insert(capture.stream()) == capture.stream(),
                    "the feedback buffer {binding} captures from more than one stream"
                );
                buffer.end = buffer.end.saturating_add(4 * capture.leaf.words());
                require!(buffer.end / 4 <= limit, "the feedback buffer {binding} takes more than {limit} components");
                self.captures.push(capture);
            }
        }
        buffer.has_doubles |= entry.ty.contains_kind(ScalarKind::Double);
        let (data_type, array_size) = (entry.data_type(), entry.array_size().unwrap_or(1));
        self.varyings.push(FeedbackVarying { name, data_type, array_size, buffer: Some(binding), offset });
        Ok(buffer.end)
    }

    fn finish(self, feedback: &mut Feedback) -> Result<Vec<Capture>> {
        let limit = self.limits.max_transform_feedback_interleaved_components;
        let mut strides = BTreeMap::new();
        for &(binding, stride) in &self.module.layout.xfb_strides {
            require!(
                *strides.entry(binding).or_insert(stride) == stride,
                "the feedback buffer {binding} has two strides"
            );
            require!(stride.is_multiple_of(4), "the stride of feedback buffer {binding} is no multiple of 4");
            require!(stride / 4 <= limit, "the stride of feedback buffer {binding} is more than {limit} components");
        }
        for (&binding, buffer) in &self.buffers {
            require!(binding < self.limits.max_transform_feedback_buffers, "there is no feedback buffer {binding}");
            let alignment = if buffer.has_doubles && self.module.layout.uses_xfb { 8 } else { 4 };
            let stride = strides.get(&binding).copied().unwrap_or(round_up(buffer.end, alignment));
            require!(
                buffer.end <= stride,
                "the outputs in feedback buffer {binding} do not fit its stride of {stride}"
            );
            require!(
                stride.is_multiple_of(alignment),
                "feedback buffer {binding} has doubles, but a stride of {stride}"
            );
            require!(stride / 4 <= limit, "the feedback buffer {binding} takes more than {limit} components");
            feedback.buffers.push(FeedbackBuffer { binding, stride, stream: buffer.stream.unwrap_or(0) });
        }
        feedback.varyings = self.varyings;
        for buffer in feedback.varyings.iter_mut().filter_map(|varying| varying.buffer.as_mut()) {
            *buffer = self.buffers.range(..*buffer).count() as u32;
        }
        Ok(self.captures)
    }
}

fn alignment(ty: &Type) -> u32 {
    if ty.contains_kind(ScalarKind::Double) { 8 } else { 4 }
}
