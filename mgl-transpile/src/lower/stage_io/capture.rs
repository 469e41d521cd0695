//! Transform feedback, through outputs of its own that hold the captured words as they are in GL: before the depth
//! remap, and whatever their type, layout or packing. A varying that fills a location is captured where it is.

use mgl_ir::{Builder, Interpolation, Qualifiers, ScalarKind, Storage, Type, VarId, Variable};

use super::Outputs;
use super::emit::Stores;
use super::wiring::Wiring;
use crate::lower::Context;
use crate::lower::words::{Component, gather, to_words};
use crate::reflect::Capture;
use crate::{FeedbackRecord, FeedbackWord, Lacks, Linked};

pub struct Recorder<'a, 'm> {
    pub b: &'a Builder<'m>,
    pub outputs: &'a Outputs,
    pub wiring: &'a Wiring,
    /// The variable of each of the wiring's locations.
    pub varyings: &'a [VarId],
    pub linked: &'a Linked,
    pub cx: &'a Context<'a>,
}

/// Up to four words that lie together in a buffer.
struct Run {
    start: FeedbackWord,
    stream: u32,
    words: Vec<Component>,
    /// The varying that already holds exactly these words.
    varying: Option<VarId>,
}

impl Recorder<'_, '_> {
    /// Declares the outputs that are captured. ESSL needs their names, and the meaning of their words.
    pub fn record(&self, captures: &[&Capture], stores: &mut Stores) -> Option<FeedbackRecord> {
        let (b, is_essl) = (self.b, self.cx.target.is_essl());
        let mut record = FeedbackRecord::default();
        let mut locations = self.varyings.len() as u32..;
        for Run { start, stream, words, varying } in self.runs(captures) {
            let variable = varying.unwrap_or_else(|| {
                let location = locations.next();
                let qualifiers =
                    Qualifiers { location, interpolation: Some(Interpolation::Flat), ..Qualifiers::default() };
                let (name, ty) = (
                    format!("mgl_capture{}", record.varyings.len()),
                    Type::vector(ScalarKind::Uint, words.len() as u8),
                );
                let variable = b.add_variable(Variable::new(name, ty, Storage::Output).with(qualifiers));
                stores.push((stream, b.var(variable), gather(b, &words)));
                variable
            });
            let mut module = b.module();
            record.varyings.push(module[variable].name.to_string());
            record
                .words
                .extend((0..words.len() as u32).map(|word| FeedbackWord { offset: start.offset + 4 * word, ..start }));
            if !is_essl {
                let buffers = &self.linked.reflection.feedback.buffers;
                let stride = buffers.iter().find(|buffer| buffer.binding == start.binding).map(|buffer| buffer.stride);
                let qualifiers = &mut module[variable].qualifiers;
                (qualifiers.xfb_buffer, qualifiers.xfb_offset, qualifiers.xfb_stride) =
                    (Some(start.binding), Some(start.offset), stride);
                qualifiers.stream = Some(stream).filter(|&stream| stream != 0);
                module.layout.uses_xfb = true;
            }
        }
        is_essl.then_some(record)
    }

    fn runs(&self, captures: &[&Capture]) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for capture in captures {
            let Some(index) = self.outputs.position(capture.variable, &capture.leaf) else { continue };
            let stream = if self.cx.lacks(Lacks::STREAMS) { 0 } else { capture.stream() };
            let varying = self.whole_location(index).filter(|_| stream == 0);
            let words = to_words(self.b, self.outputs.list[index].value, ScalarKind::Uint);
            for (number, word) in (0..).zip(words) {
                let start = FeedbackWord { binding: capture.binding, offset: capture.offset + 4 * number };
                let continues = |run: &&mut Run| {
                    let end = run.start.offset + 4 * run.words.len() as u32;
                    run.words.len() < 4
                        && run.varying == varying
                        && (run.start.binding, end) == (start.binding, start.offset)
                };
                match runs.last_mut().filter(continues) {
                    Some(run) => run.words.push(word),
                    None => runs.push(Run { start, stream, words: vec![word], varying }),
                }
            }
        }
        runs
    }

    /// The varying that holds one output, unchanged, and nothing else.
    fn whole_location(&self, output: usize) -> Option<VarId> {
        let words = self.wiring.words.get(output)?;
        let (number, _) = *words.first()?;
        let location = &self.wiring.locations[number];
        let alone = words.iter().copied().eq((0..location.width).map(|component| (number, component)));
        (alone && !location.is_premultiplied(self.cx)).then(|| self.varyings[number])
    }
}
