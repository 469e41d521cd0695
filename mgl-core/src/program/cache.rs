//! The disk cache: a file for each entry, named by a hash.
//!
//! An entry is written to a temporary file and renamed, so other processes see all of it or none. Whatever goes wrong
//! is a miss. Once the folder is over its limit, the entries that were used longest ago are deleted.

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use super::recipe::Stored;

const SIZE_LIMIT: u64 = 256 << 20;
const SUFFIX: &str = ".mglp";
const TEMPORARY_PREFIX: &str = ".mgl-partial-";
/// What a file is taken to occupy at least.
const BLOCK_BYTES: u64 = 4096;

pub(super) struct Cache {
    folder: PathBuf,
    limit: u64,
    written: AtomicU64,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, limit: SIZE_LIMIT, written: AtomicU64::new(0) }
    }

    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}{SUFFIX}"))
    }

    pub fn load(&self, key: u128) -> Option<Stored> {
        let path = self.path(key);
        let metadata = std::fs::metadata(&path).ok().filter(|file| file.is_file() && file.len() <= self.limit)?;
        let bytes = std::fs::read(&path).ok()?;
        let stored =
            Stored::from_bytes(&bytes).inspect_err(|why| log::info!("ignored {}: {why}", path.display())).ok()?;
        if metadata.modified().ok()?.elapsed().is_ok_and(|age| age > Duration::from_secs(3600)) {
            let _ = std::fs::File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        Some(stored)
    }

    pub fn store(&self, key: u128, stored: &Stored) {
        let bytes = stored.to_bytes();
        let write = || -> std::io::Result<()> {
            std::fs::create_dir_all(&self.folder)?;
            let mut file = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(&self.folder)?;
            file.write_all(&bytes)?;
            file.persist(self.path(key))?;
            Ok(())
        };
        if let Err(error) = write() {
            log::info!("could not write to the cache in {}: {error}", self.folder.display());
        }
        // The folder is measured after each sixteenth of the limit. Short runs never write that much, so they take
        // their turns by the key, with a chance in proportion to what they write.
        let (size, step) = ((bytes.len() as u64).max(BLOCK_BYTES), self.limit / 16);
        let before = self.written.fetch_add(size, Ordering::Relaxed);
        if before % step + size >= step || key as u64 % step < size {
            self.trim();
        }
    }

    fn trim(&self) {
        let describe = |entry: std::fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let metadata =
                entry.metadata().ok().filter(|_| name.ends_with(SUFFIX) || name.starts_with(TEMPORARY_PREFIX))?;
            Some((metadata.modified().ok()?, metadata.len().max(BLOCK_BYTES), entry.path()))
        };
        let mut entries: Vec<_> =
            std::fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(describe).collect();
        entries.sort_unstable();
        let mut kept = 0;
        for (_, size, path) in entries.into_iter().rev() {
            kept += size;
            if kept > self.limit - self.limit / 8 {
                let _ = std::fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_stays_under_its_limit_and_keeps_other_files() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("notes.txt"), "mine").unwrap();
        let cache = Cache { limit: 1 << 20, ..Cache::new(folder.path().into()) };
        for key in 0..200 {
            cache.store(key << 64 | 60_000, &Stored { translation: vec![7; 20_000], ..Stored::default() });
        }
        let sizes = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().metadata().unwrap().len());
        assert!((1 << 19..=1 << 20).contains(&sizes.sum::<u64>()));
        assert!(folder.path().join("notes.txt").exists());
        assert_eq!(cache.load(199 << 64 | 60_000).unwrap().translation.len(), 20_000);
    }
}
