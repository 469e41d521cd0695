//! The disk cache: a file for each entry, named by a hash of all that the entry depends on.
//!
//! An entry holds device code, which nothing could check, so it must be known to come from mgl. Each folder has a
//! random key, and a file is its SipHash under that key and then its value. The key includes the time at which its file
//! was made, which no archive can set, so a folder that was copied from elsewhere is all misses. Names are hashed under
//! the key too, so that nobody can write two shaders with one name.
//!
//! A file is written in a subfolder and renamed, so other processes see all of it or none. Whatever goes wrong is a
//! miss. Once the folder is over its limit, the entries that were used longest ago are deleted.

use std::fs::{self, DirEntry, File, Metadata};
use std::hash::Hash;
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use siphasher::sip128::{Hasher128, SipHasher13};

const MOST_FOLDER_BYTES: u64 = 256 << 20;
const MOST_ENTRY_BYTES: u64 = 32 << 20;
/// What a file is taken to occupy at least.
const BLOCK_BYTES: u64 = 4096;
const SUFFIX: &str = ".mglp";
const KEY_FILE: &str = "mgl.key";
const PARTIAL_FOLDER: &str = "mgl.partial";
/// How exactly the time of an entry's last use is kept, and the age at which a partial file has surely been abandoned.
const LONG_AGO: Duration = Duration::from_secs(3600);

pub(super) struct Cache {
    folder: PathBuf,
    keyed: SipHasher13,
    limit: u64,
    written: AtomicU64,
}

impl Cache {
    /// Fails if the folder has no key, and none can be made.
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        let path = folder.join(KEY_FILE);
        let read_key = || {
            let (bytes, metadata) = read(&path, 16)?;
            let mut keyed = SipHasher13::new_with_key(&bytes.try_into().map_err(|_| io::ErrorKind::InvalidData)?);
            (metadata.ctime(), metadata.ctime_nsec()).hash(&mut keyed);
            io::Result::Ok(keyed)
        };
        let keyed = read_key().or_else(|_| {
            let mut key = [0; 16];
            getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
            write(&folder, &path, &key)?;
            read_key()
        })?;
        Ok(Self { folder, keyed, limit: MOST_FOLDER_BYTES, written: AtomicU64::new(0) })
    }

    pub fn hash(&self, value: impl Hash) -> u128 {
        let mut hasher = self.keyed;
        value.hash(&mut hasher);
        hasher.finish128().into()
    }

    fn path(&self, name: u128) -> PathBuf {
        self.folder.join(format!("{name:032x}{SUFFIX}"))
    }

    fn seal(&self, name: u128, body: &[u8]) -> [u8; 16] {
        self.hash(("seal", name, body)).to_le_bytes()
    }

    pub fn load<T: DeserializeOwned>(&self, name: u128) -> Option<T> {
        let path = self.path(name);
        let (bytes, metadata) = read(&path, MOST_ENTRY_BYTES).ok()?;
        let Some((_, body)) = bytes.split_first_chunk().filter(|(seal, body)| **seal == self.seal(name, body)) else {
            log::info!("ignored {}: it is damaged or foreign", path.display());
            return None;
        };
        if is_old(&metadata) {
            let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        postcard::from_bytes(body).ok()
    }

    pub fn store(&self, name: u128, value: &impl Serialize) {
        let encoded = postcard::to_extend(value, vec![0; 16]).ok();
        let Some(mut bytes) = encoded.filter(|bytes| bytes.len() as u64 <= MOST_ENTRY_BYTES) else { return };
        let (seal, body) = bytes.split_at_mut(16);
        seal.copy_from_slice(&self.seal(name, body));
        if let Err(error) = write(&self.folder, &self.path(name), &bytes) {
            log::info!("could not write to the cache in {}: {error}", self.folder.display());
        }
        // The folder is measured after each sixteenth of the limit. Short runs never write that much, so they take
        // their turns by the name, with a chance in proportion to what they write.
        let (size, step) = ((bytes.len() as u64).max(BLOCK_BYTES), self.limit / 16);
        let before = self.written.fetch_add(size, Ordering::Relaxed);
        if before == 0 {
            self.remove_abandoned_files();
        }
        if before % step + size >= step || name as u64 % step < size {
            self.trim();
        }
    }

    fn remove_abandoned_files(&self) {
        let partial = files(&self.folder.join(PARTIAL_FOLDER)).filter(|(_, metadata)| is_old(metadata));
        partial.for_each(|(file, _)| _ = fs::remove_file(file.path()));
    }

    fn trim(&self) {
        let is_entry = |file: &DirEntry| file.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes());
        let mut entries: Vec<_> = files(&self.folder).filter(|(file, _)| is_entry(file)).collect();
        entries.sort_unstable_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
        let mut kept = 0;
        for (file, metadata) in entries {
            let size = metadata.len().max(BLOCK_BYTES);
            if size <= MOST_ENTRY_BYTES {
                kept += size;
            }
            if size > MOST_ENTRY_BYTES || kept > self.limit - self.limit / 8 {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}

fn is_old(file: &Metadata) -> bool {
    file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LONG_AGO))
}

fn files(folder: &Path) -> impl Iterator<Item = (DirEntry, Metadata)> + use<> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.filter_map(|file| file.metadata().ok().map(|metadata| (file, metadata)))
}

/// Reads a plain file of at most `limit` bytes. Opening a pipe or a device could wait for ever.
fn read(path: &Path, limit: u64) -> io::Result<(Vec<u8>, Metadata)> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > limit {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok((bytes, metadata))
}

/// Replaces a file of the cache, all at once. Only its owner can read it.
fn write(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = folder.join(PARTIAL_FOLDER);
    let mut file = tempfile::NamedTempFile::new_in(&partial).or_else(|_| {
        fs::create_dir_all(&partial)?;
        tempfile::NamedTempFile::new_in(&partial)
    })?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
#[path = "cache_tests.rs"]
mod tests;
