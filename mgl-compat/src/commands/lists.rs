//! Display lists (compatibility profile §21.4).

use crate::Layer;
use crate::layer::Sealed;
use crate::list::{List, ListMode, Recording};
use mgl_core::{Context, State, gl};
use mgl_state::{Result, gl_error, require};

/// The most names that `glGenLists` hands out at once. Each costs memory.
const MAX_GENERATED: u32 = 1 << 22;

/// Commands of the core profile as a list holds them.
pub type CoreCommand = Box<dyn Fn(&mut Context) -> Result<()> + Send + Sync>;

/// Display lists (compatibility profile §21.4). Their names are plain numbers, since programs count with them.
pub trait DisplayLists: Sealed {
    /// Makes empty lists with consecutive names, and gives the first; 0 if there is no such run of names.
    fn gen_lists(&mut self, count: u32) -> Result<u32> {
        let mut layer = self.layer();
        layer.settled()?;
        require!(count <= MAX_GENERATED, OutOfMemory, "at most {MAX_GENERATED} lists can be made at once");
        let mut lists = layer.state.lists.lock();
        let last = lists.last_key_value().map_or(0, |(&name, _)| name);
        let mut gaps =
            [0].iter().chain(lists.keys()).zip(lists.keys()).filter(|&(before, after)| after - before > count);
        let before = last.checked_add(count).map(|_| last).or_else(|| gaps.next().map(|(&before, _)| before));
        let Some(before) = before.filter(|_| count > 0) else { return Ok(0) };
        let empty = List::default();
        lists.extend((before + 1..=before + count).map(|name| (name, empty.clone())));
        Ok(before + 1)
    }

    /// Deletes the lists with consecutive names.
    fn delete_lists(&mut self, first: u32, count: u32) -> Result<()> {
        let mut layer = self.layer();
        layer.settled()?;
        if let Some(others) = count.checked_sub(1) {
            layer.state.lists.lock().extract_if(first..=first.saturating_add(others), |_, _| true).for_each(drop);
        }
        Ok(())
    }

    /// Whether this names a list.
    fn is_list(&mut self, name: u32) -> Result<bool> {
        let mut layer = self.layer();
        layer.settled()?;
        Ok(layer.state.lists.lock().contains_key(&name))
    }

    /// Starts to record a list.
    fn new_list(&mut self, name: u32, mode: ListMode) -> Result<()> {
        let mut layer = self.layer();
        layer.settled()?;
        require!(name != 0, InvalidValue, "0 cannot name a list");
        require!(!layer.state.is_recording(), InvalidOperation, "a list is being recorded already");
        layer.state.recording = Some(Recording { name, mode, nodes: Vec::new() });
        layer.state.update_busy();
        Ok(())
    }

    /// Ends the recording, and replaces the list of that name.
    fn end_list(&mut self) -> Result<()> {
        let mut layer = self.layer();
        layer.settled()?;
        let recording =
            layer.state.recording.take().ok_or_else(|| gl_error!(InvalidOperation, "no list is being recorded"))?;
        layer.state.update_busy();
        let nodes = layer.bake(recording.nodes)?;
        layer.state.lists.lock().entry(recording.name).or_default().nodes = nodes;
        Ok(())
    }

    /// Plays a list. An error does not stop it; the first is returned.
    fn call_list(&mut self, name: u32) -> Result<()> {
        self.layer().primitive_command(move |layer: &mut Layer<'_>| layer.play_list(name))
    }

    /// Plays the lists that are this far from the list base.
    fn call_lists(&mut self, offsets: &[u32]) -> Result<()> {
        let offsets = offsets.to_vec();
        self.layer().primitive_command(move |layer: &mut Layer<'_>| {
            let base = layer.state.settings.list_base;
            offsets.iter().map(|offset| layer.play_list(base.wrapping_add(*offset))).fold(Ok(()), Result::and)
        })
    }

    /// Sets the list base.
    fn list_base(&mut self, base: u32) -> Result<()> {
        self.layer().set(move |settings| settings.list_base = base)
    }

    /// Runs commands that both profiles have, or puts them into the open list as its mode says.
    ///
    /// ```
    /// # use {mgl_compat::prelude::*, mgl_core::{Profile, prelude::*}};
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let mut gl = CompatContext::new(Context::builder().profile(Profile::Compatibility).headless(4, 4)?)?;
    /// gl.new_list(1, ListMode::Compile)?;
    /// gl.core_command(Box::new(|gl| gl.enable(Capability::Blend)))?;
    /// gl.end_list()?;
    /// assert!(!gl.core()?.is_enabled(Capability::Blend)?);
    /// gl.call_list(1)?;
    /// assert!(gl.core()?.is_enabled(Capability::Blend)?);
    /// # Ok(())
    /// # }
    /// ```
    fn core_command(&mut self, command: CoreCommand) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| command(layer.gl))
    }

    /// Labels a list for debugging; an empty label is none.
    fn list_label(&mut self, name: u32, label: &str) -> Result<()> {
        let mut layer = self.layer();
        let limit = layer.settled()?.get(gl::MAX_LABEL_LENGTH)?.integer();
        require!((label.len() as i64) < limit, InvalidValue, "a label must be shorter than {limit} bytes");
        layer.with_label(name, |place| *place = label.into())
    }

    /// A list's label.
    fn get_list_label(&mut self, name: u32) -> Result<String> {
        self.layer().with_label(name, |label| label.to_string())
    }
}

impl Layer<'_> {
    fn with_label<T>(&mut self, name: u32, visit: impl FnOnce(&mut Box<str>) -> T) -> Result<T> {
        self.settled()?;
        let label = self.state.lists.lock().get_mut(&name).map(|list| visit(&mut list.label));
        label.ok_or_else(|| gl_error!(InvalidValue, "{name} is not a display list"))
    }
}
