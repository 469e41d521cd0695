//! The cache against damaged files, full folders, kills and other processes.

use std::process::{Child, Command, Stdio};

use super::*;

const NAME: u128 = 60_000;
const FOLDER_VARIABLE: &str = "MGL_TEST_CACHE_FOLDER";

fn value(byte: u8) -> Vec<u8> {
    vec![byte; 20_000]
}

/// A cache that holds `value(1)` under [`NAME`].
fn filled() -> (tempfile::TempDir, Cache) {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::open(folder.path().into()).unwrap();
    cache.store(NAME, &value(1));
    assert_eq!(reloaded(folder.path()), Some(value(1)));
    (folder, cache)
}

/// What a new process finds under [`NAME`].
fn reloaded(folder: &Path) -> Option<Vec<u8>> {
    Cache::open(folder.into()).ok()?.load(NAME)
}

fn partial_files(folder: &Path) -> Vec<PathBuf> {
    files(&folder.join(PARTIAL_FOLDER)).map(|(file, _)| file.path()).collect()
}

/// Starts a process that runs [`writer`] after these shell commands.
fn start_writer(folder: &Path, setup: &str) -> Child {
    let test = concat!(module_path!(), "::writer").split_once("::").unwrap().1;
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{setup}; exec \"$0\" --ignored --exact {test}")]);
    command.arg(std::env::current_exe().unwrap()).env(FOLDER_VARIABLE, folder).stdout(Stdio::null()).spawn().unwrap()
}

#[test]
#[ignore = "other tests run it, as a process of its own"]
fn writer() {
    let Some(folder) = std::env::var_os(FOLDER_VARIABLE) else { return };
    let cache = Cache::open(folder.into()).unwrap();
    for byte in 2..30 {
        cache.store(NAME, &value(byte));
        let found: Vec<u8> = cache.load(NAME).unwrap();
        assert_eq!(found, value(found[0]));
    }
}

#[test]
fn two_processes_that_write_one_entry_each_see_a_whole_one() {
    let (folder, _) = filled();
    for mut writer in [(); 2].map(|()| start_writer(folder.path(), "true")) {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!(reloaded(folder.path()), Some(value(29)));
}

#[test]
fn a_write_that_finds_no_room_keeps_the_old_entry_and_leaves_nothing() {
    let (folder, _) = filled();
    assert!(start_writer(folder.path(), "trap '' XFSZ; ulimit -f 4").wait().unwrap().success());
    assert_eq!((reloaded(folder.path()), partial_files(folder.path())), (Some(value(1)), vec![]));
}

#[test]
fn a_kill_in_a_write_keeps_the_old_entry_and_its_remains_go_later() {
    let (folder, _) = filled();
    // The system kills a process that writes past this size.
    assert_eq!(start_writer(folder.path(), "ulimit -c 0; ulimit -f 4").wait().unwrap().code(), None);
    assert_eq!(reloaded(folder.path()), Some(value(1)));
    let remains_after_a_run = || {
        Cache::open(folder.path().into()).unwrap().store(NAME, &value(2));
        partial_files(folder.path())
    };
    let [remains] = &remains_after_a_run()[..] else { panic!("a recent file may be one that is being written") };
    File::open(remains).unwrap().set_modified(SystemTime::now() - 2 * LONG_AGO).unwrap();
    assert!(remains_after_a_run().is_empty());
}

#[test]
fn a_folder_that_cannot_be_written_is_still_read() {
    // Permissions would not stop the superuser, but nobody can make a file within a file.
    let (folder, cache) = filled();
    fs::remove_dir(folder.path().join(PARTIAL_FOLDER)).unwrap();
    fs::write(folder.path().join(PARTIAL_FOLDER), "").unwrap();
    cache.store(NAME, &value(2));
    assert_eq!(reloaded(folder.path()), Some(value(1)));
}

#[test]
fn any_other_file_in_the_place_of_an_entry_or_of_the_key_is_a_miss_and_is_replaced() {
    fn edit(path: &Path, change: fn(&mut Vec<u8>)) {
        let mut bytes = fs::read(path).unwrap();
        change(&mut bytes);
        fs::write(path, bytes).unwrap();
    }
    let spoilers: [fn(&Path); 6] = [
        |path| edit(path, Vec::clear),
        |path| edit(path, |bytes| _ = bytes.pop()),
        |path| edit(path, |bytes| *bytes.last_mut().unwrap() ^= 1),
        |path| File::create(path).unwrap().set_len(1 << 34).unwrap(),
        |path| _ = fs::copy(filled().0.path().join(path.file_name().unwrap()), path).unwrap(),
        |path| assert!(fs::remove_file(path).and(Command::new("mkfifo").arg(path).status()).unwrap().success()),
    ];
    for (spoil, is_key) in spoilers.iter().flat_map(|spoil| [(spoil, false), (spoil, true)]) {
        let (folder, cache) = filled();
        spoil(&if is_key { folder.path().join(KEY_FILE) } else { cache.path(NAME) });
        assert_eq!(reloaded(folder.path()), None);
        Cache::open(folder.path().into()).unwrap().store(NAME, &value(2));
        assert_eq!(reloaded(folder.path()), Some(value(2)));
    }
}

#[test]
fn an_entry_under_another_name_is_a_miss() {
    let (_folder, cache) = filled();
    fs::rename(cache.path(NAME), cache.path(7)).unwrap();
    assert_eq!(cache.load::<Vec<u8>>(7), None);
}

#[test]
fn a_folder_that_was_copied_with_its_key_is_all_misses() {
    let ((from, cache), to) = (filled(), tempfile::tempdir().unwrap());
    fs::copy(cache.path(NAME), to.path().join(cache.path(NAME).file_name().unwrap())).unwrap();
    let keys = [&from, &to].map(|folder| folder.path().join(KEY_FILE));
    let made = |key| fs::metadata(key).ok().map(|key| (key.ctime(), key.ctime_nsec()));
    // File times move in steps of some milliseconds.
    while fs::copy(&keys[0], &keys[1]).is_ok() && made(&keys[0]) == made(&keys[1]) {}
    assert_eq!(reloaded(to.path()), None);
}

#[test]
fn the_folder_stays_under_its_limit_and_keeps_other_files() {
    let (folder, cache) = filled();
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    let cache = Cache { limit: 1 << 19, ..cache };
    (0..60).for_each(|round| cache.store(round << 64 | NAME, &value(7)));
    let total: u64 = files(folder.path()).map(|(_, metadata)| metadata.len()).sum();
    assert!((1 << 18..=1 << 19).contains(&total));
    assert!(folder.path().join("notes.txt").exists());
    assert_eq!(cache.load(59 << 64 | NAME), Some(value(7)));
}
