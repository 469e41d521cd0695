//! Moving bytes into, out of and between buffers. No write waits for the device.
//!
//! The host writes in place when no unfinished command can see the range. Otherwise the buffer is renamed if little
//! or nothing must be kept, and failing that the bytes are staged and copied by the device.

use std::ops::Range;
use std::ptr::NonNull;

use mgl_hal::{Buffer, BufferOffset, BufferRange, MapFlags, Result, WriteMode};

use super::Queue;
use super::resources::{BufferUse, Hull, Touch};
use crate::buffer::{Mapping, Shadow};
use crate::error::required;
use crate::memory::Place;

/// Copying this much on the host is cheaper than ending a pass. Uncached memory reads far slower.
const MOST_KEPT_BYTES: u64 = 64 << 10;
const MOST_KEPT_UNCACHED_BYTES: u64 = 4 << 10;

impl Queue {
    /// Where the host may write a range now, if anywhere. Unless it `overwrites`, the range keeps its contents.
    fn claim(
        &mut self,
        handle: Buffer,
        range: &Range<u64>,
        mode: WriteMode,
        overwrites: bool,
    ) -> Result<Option<Place>> {
        let (entry, _) = self.resources.buffer(handle)?;
        let BufferUse { access, place, defined, unsynchronized_after, .. } = entry.local;
        if place.host.is_none() || entry.shared.is_shared() {
            return Ok((entry.shared.persistent && mode == WriteMode::Unsynchronized).then(|| place.at(range.start)));
        }
        let discards = mode == WriteMode::Discard || overwrites && range.end - range.start == entry.shared.size;
        let is_unseen = mode != WriteMode::Discard && !defined.overlaps(range)
            || mode == WriteMode::Unsynchronized && self.has_finished(unsynchronized_after)?;
        let is_free =
            is_unseen || self.has_finished(access.last())? || self.rename(handle, range, discards, overwrites)?;
        let (entry, hazards) = self.resources.buffer(handle)?;
        let buffer = &mut entry.local;
        if !is_free {
            if mode != WriteMode::Unsynchronized {
                buffer.unsynchronized_after = hazards.now();
            }
            return Ok(None);
        }
        if mode == WriteMode::Discard && !entry.shared.persistent {
            buffer.defined = Hull::default();
        }
        if !range.is_empty() {
            buffer.defined.add(range);
        }
        Ok(Some(buffer.place.at(range.start)))
    }

    /// Moves a busy buffer to idle storage if that is possible and worth it, and tells whether it did.
    fn rename(&mut self, handle: Buffer, range: &Range<u64>, discards: bool, overwrites: bool) -> Result<bool> {
        let (entry, hazards) = self.resources.buffer(handle)?;
        let (buffer, size) = (&mut entry.local, entry.shared.size);
        let filled = if overwrites { range.start as usize..range.end as usize } else { 0..0 };
        let mut storage = entry.shared.storage.lock();
        let can_copy = || {
            // A staged write bars copying until it has finished, and so makes the next one end the pass. It is left for
            // a larger buffer that the pass goes through piece by piece.
            let is_piecemeal =
                buffer.access.read == hazards.pass && !buffer.bound.overlaps(range) && size > MOST_KEPT_UNCACHED_BYTES;
            let most = if entry.shared.is_host_cached { MOST_KEPT_BYTES } else { MOST_KEPT_UNCACHED_BYTES };
            // Staging copies the range once more, and reads it first unless it is overwritten.
            let saved = if entry.shared.is_host_cached || !overwrites { range.end - range.start } else { 0 };
            !is_piecemeal && size - filled.len() as u64 <= most + saved && buffer.access.written <= hazards.finished
        };
        if !storage.can_rename() || !(discards || can_copy()) {
            return Ok(false);
        }
        if !storage.has_spares() {
            self.renamed.push(handle);
        }
        storage.rename(&self.gpu, size, buffer.access.last(), hazards.finished)?;
        if !discards {
            // SAFETY: both versions are mapped and whole; the new one is idle, and the device only reads the old one.
            let (new, old) = unsafe { (storage.current.bytes(size as usize), buffer.place.bytes(size as usize)) };
            new[..filled.start].copy_from_slice(&old[..filled.start]);
            new[filled.end..].copy_from_slice(&old[filled.end..]);
        }
        (buffer.place, buffer.access, buffer.unsynchronized_after) = (storage.current, Default::default(), 0);
        self.dirty |= buffer.groups;
        drop(storage);
        self.resources.held_bytes += size;
        Ok(true)
    }

    /// Frees the spare versions of buffers that have not been renamed for long.
    pub(super) fn trim_buffers(&mut self) {
        let (buffers, stale) = (&self.resources.shared.buffers, self.resources.hazards.stale);
        self.renamed.retain(|&handle| buffers.get(handle).is_some_and(|buffer| !buffer.storage.lock().trim(stale)));
    }

    pub(super) fn write_bytes(&mut self, handle: Buffer, offset: u64, data: &[u8], mode: WriteMode) -> Result<()> {
        self.submit_if_full()?;
        let range = offset..offset + data.len() as u64;
        match self.claim(handle, &range, mode, true)? {
            // SAFETY: the range lies in the buffer, and was claimed.
            Some(place) => unsafe { place.bytes(data.len()) }.copy_from_slice(data),
            None if data.is_empty() => {}
            None => {
                let staged = self.uploads.copy(&mut self.resources, data)?;
                self.make_way(&[Touch::Buffer(handle, range, true)])?;
                let destination = self.resources.place(Some(handle))?.at(offset);
                self.copy_places(staged, destination, data.len() as u64)?;
            }
        }
        Ok(())
    }

    pub(super) fn copy_bytes(&mut self, source: &BufferRange, destination: &BufferOffset) -> Result<()> {
        if source.size == 0 {
            return Ok(());
        }
        self.submit_if_full()?;
        self.make_way(&[Touch::range(source, false)?, Touch::at(destination, source.size, true)?])?;
        let from = self.resources.place(source.buffer)?.at(source.offset);
        let to = self.resources.place(destination.buffer)?.at(destination.offset);
        self.copy_places(from, to, source.size)
    }

    /// Waits until the host may read the buffer, or write it, and gives its start.
    fn wait_for_buffer(&mut self, handle: Buffer, write: bool) -> Result<Place> {
        let (entry, _) = self.resources.buffer(handle)?;
        let (BufferUse { access, place, .. }, is_shared) = (&entry.local, entry.shared.is_shared());
        let (stamp, place) = (access.blocking(write), *place);
        self.finish(stamp)?;
        if is_shared {
            self.resources.shared.timeline.wait_for_submitted(u64::MAX)?;
        }
        Ok(place)
    }

    pub(super) fn read_bytes(&mut self, handle: Buffer, offset: u64, data: &mut [u8]) -> Result<()> {
        let size = data.len() as u64;
        let source = self.resources.place(Some(handle))?.at(offset);
        if source.host.is_some() || size == 0 {
            self.wait_for_buffer(handle, false)?;
            // SAFETY: the range lies in the buffer, and the device has finished writing it.
            data.copy_from_slice(unsafe { source.bytes(data.len()) });
            return Ok(());
        }
        let room = self.downloads.take(&mut self.resources, size)?;
        self.make_way(&[Touch::Buffer(handle, offset..offset + size, false)])?;
        self.copy_places(source, room, size)?;
        self.finish_download(room, data.len(), |bytes| data.copy_from_slice(bytes))
    }

    /// Waits for the copy into `room` that was just recorded, and shows it to `read`.
    pub(super) fn finish_download(&mut self, room: Place, size: usize, read: impl FnOnce(&[u8])) -> Result<()> {
        self.finish(self.resources.hazards.now())?;
        // SAFETY: the room is this size, and the device has finished with it.
        read(unsafe { room.bytes(size) });
        self.downloads.rewind();
        Ok(())
    }

    pub(super) fn map(&mut self, range: &BufferRange, flags: MapFlags) -> Result<NonNull<u8>> {
        self.submit_if_full()?;
        let handle = required(range.buffer, "buffer")?;
        let (reads, writes) = (flags.contains(MapFlags::READ), flags.contains(MapFlags::WRITE));
        let overwrites = flags.intersects(MapFlags::DISCARD_RANGE | MapFlags::DISCARD_BUFFER);
        let (entry, _) = self.resources.buffer(handle)?;
        let (buffer, start) = (entry.shared.clone(), entry.local.place);
        let is_mapped = start.host.is_some();
        if is_mapped && !flags.contains(MapFlags::UNSYNCHRONIZED) && (reads || buffer.persistent) {
            self.wait_for_buffer(handle, writes && buffer.persistent)?;
        }
        let direct = match writes && !buffer.persistent {
            true => self.claim(handle, &(range.offset..range.offset + range.size), write_mode(flags), overwrites)?,
            false => Some(start.at(range.offset)),
        };
        let mut mapping = Mapping { offset: range.offset, size: range.size, flags, shadow: None };
        let address = match direct.and_then(|place| place.host) {
            Some(address) => address.0,
            None => {
                let shadow = mapping.shadow.insert(Shadow::new(range.offset, range.size)?);
                if !overwrites {
                    self.read_bytes(handle, range.offset, shadow.bytes())?;
                }
                shadow.address()
            }
        };
        buffer.storage.lock().mapping = Some(mapping);
        Ok(address)
    }

    /// Hands a shadow's bytes to the device: those of `range`, or if that ends the map, all that are due.
    pub(super) fn write_back(&mut self, handle: Buffer, range: Option<Range<u64>>) -> Result<()> {
        let buffer = self.resources.buffer(handle)?.0.shared.clone();
        let is_taken = |mapping: &mut Mapping| range.is_none() || mapping.shadow.is_some();
        let Some(mut mapping) = buffer.storage.lock().mapping.take_if(is_taken) else { return Ok(()) };
        let is_due = mapping.flags.contains(MapFlags::WRITE) && !mapping.flags.contains(MapFlags::EXPLICIT_FLUSH);
        let written = range.clone().or(is_due.then_some(mapping.offset..mapping.offset + mapping.size));
        let mut outcome = Ok(());
        if let (Some(shadow), Some(written)) = (&mut mapping.shadow, written) {
            let bytes =
                &shadow.bytes()[(written.start - mapping.offset) as usize..(written.end - mapping.offset) as usize];
            outcome =
                self.write_bytes(handle, written.start, bytes, write_mode(mapping.flags - MapFlags::DISCARD_BUFFER));
        }
        if range.is_some() {
            buffer.storage.lock().mapping = Some(mapping);
        }
        outcome
    }
}

fn write_mode(flags: MapFlags) -> WriteMode {
    if flags.contains(MapFlags::DISCARD_BUFFER) {
        WriteMode::Discard
    } else if flags.contains(MapFlags::UNSYNCHRONIZED) {
        WriteMode::Unsynchronized
    } else {
        WriteMode::Ordered
    }
}
