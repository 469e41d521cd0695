//! Display lists (compatibility profile §21.4).

use crate::Layer;
use crate::layer::Sealed;
use crate::list::{ListMode, Recording};
use mgl_core::{Context, State, gl};
use mgl_state::{Result, gl_error, require};

/// Commands of the core profile as a list holds them.
pub type CoreCommand = Box<dyn Fn(&mut Context) -> Result<()> + Send + Sync>;

/// Display lists (compatibility profile §21.4). Their names are plain numbers, since programs count with them.
pub trait DisplayLists: Sealed {
    /// Makes empty lists with consecutive names, and gives the first; 0 if there is no such run of names.
    fn gen_lists(&mut self, count: u32) -> Result<u32> {
        let mut layer = self.layer();
        layer.settled()?;
        Ok(layer.state.shared.lists.lock().reserve(count).unwrap_or(0))
    }

    /// Deletes the lists with consecutive names.
    fn delete_lists(&mut self, first: u32, count: u32) -> Result<()> {
        let mut layer = self.layer();
        layer.settled()?;
        if let Some(others) = count.checked_sub(1) {
            let last = first.saturating_add(others);
            layer.state.shared.lists.lock().remove(first, last);
            layer.state.recent_lists.forget(first..=last);
        }
        Ok(())
    }

    /// Whether this names a list.
    fn is_list(&mut self, name: u32) -> Result<bool> {
        let mut layer = self.layer();
        layer.settled()?;
        Ok(layer.state.shared.lists.lock().has(name))
    }

    /// Starts to record a list.
    fn new_list(&mut self, name: u32, mode: ListMode) -> Result<()> {
        let mut layer = self.layer();
        layer.settled()?;
        require!(name != 0, InvalidValue, "0 cannot name a list");
        require!(!layer.state.is_recording(), InvalidOperation, "a list is being recorded already");
        layer.state.recording = Some(Recording { name, mode, nodes: Vec::new() });
        layer.update_busy();
        Ok(())
    }

    /// Ends the recording, and replaces the list of that name.
    fn end_list(&mut self) -> Result<()> {
        let mut layer = self.layer();
        layer.settled()?;
        let recording =
            layer.state.recording.take().ok_or_else(|| gl_error!(InvalidOperation, "no list is being recorded"))?;
        layer.update_busy();
        let nodes = layer.bake(recording.nodes)?;
        layer.state.shared.lists.lock().define(recording.name, nodes);
        layer.state.recent_lists.forget(recording.name..=recording.name);
        Ok(())
    }

    /// Plays a list. An error does not stop it; the first is returned.
    #[inline(always)]
    fn call_list(&mut self, name: u32) -> Result<()> {
        let mut layer = self.layer();
        if layer.state.is_recording() {
            return layer.primitive_command(move |layer: &mut Layer<'_>| layer.play_list(name));
        }
        layer.play_outermost_list(name)
    }

    /// Plays the lists that are this far from the list base.
    fn call_lists(&mut self, offsets: &[u32]) -> Result<()> {
        self.layer().call_each_list(offsets.iter().copied())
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
    /// As [`DisplayLists::call_lists`].
    pub fn call_each_list(&mut self, offsets: impl Iterator<Item = u32>) -> Result<()> {
        if !self.state.is_recording() {
            return self.play_lists(offsets);
        }
        let offsets: Vec<_> = offsets.collect();
        self.primitive_command(move |layer: &mut Layer<'_>| layer.play_lists(offsets.iter().copied()))
    }

    fn play_lists(&mut self, offsets: impl Iterator<Item = u32>) -> Result<()> {
        let base = self.state.settings.list_base;
        offsets.map(|offset| self.play_list(base.wrapping_add(offset))).fold(Ok(()), Result::and)
    }

    fn with_label<T>(&mut self, name: u32, visit: impl FnOnce(&mut Box<str>) -> T) -> Result<T> {
        self.settled()?;
        let mut lists = self.state.shared.lists.lock();
        require!(lists.has(name), InvalidValue, "{name} is not a display list");
        Ok(visit(&mut lists.entry(name).label))
    }
}
