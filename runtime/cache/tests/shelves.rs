use std::collections::HashMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use merapi_cache::{Folder, Shelf, digest};
use tempfile::TempDir;

fn folder() -> (TempDir, Folder) {
    let base = tempfile::tempdir().unwrap();
    let folder = Folder::at(base.path().join("merapi")).unwrap();
    (base, folder)
}

fn open(folder: &Folder, label: &str) -> Shelf {
    Shelf::open(folder, label, 7, &|_| ())
}

fn files(folder: &Folder) -> Vec<PathBuf> {
    let shelves = folder.shelves().unwrap();
    shelves.iter().flat_map(|shelf| fs::read_dir(&shelf.path).unwrap()).map(|file| file.unwrap().path()).collect()
}

fn fill(folder: &Folder, label: &str) {
    let shelf = open(folder, label);
    (0..20u64).for_each(|key| shelf.put(digest(key), key as u32, &vec![key; 20]));
    shelf.commit();
}

#[test]
fn runs_see_the_latest_values_through_merges() {
    let ((_base, folder), mut random, mut model) = (folder(), fastrand::Rng::with_seed(1), HashMap::new());
    for _ in 0..60 {
        let shelf = open(&folder, "a");
        for key in 0..50 {
            assert_eq!(shelf.hint(key).zip(shelf.get::<Vec<u8>>(key)).as_ref(), model.get(&key));
        }
        for _ in 0..random.usize(..30) {
            let (key, hint, value) = (random.u64(..50), random.u32(..), vec![random.u8(..); random.usize(..2000)]);
            shelf.put(key, hint, &value);
            model.insert(key, (hint, value));
        }
        shelf.commit();
        assert!(files(&folder).len() <= 4);
    }
}

#[test]
fn damage_anywhere_is_a_miss_or_harmless() {
    let (_base, folder) = folder();
    fill(&folder, "a");
    let path = &files(&folder)[0];
    let whole = fs::read(path).unwrap();
    let flipped = (0..whole.len()).map(|at| [&whole[..at], &[whole[at] ^ 0x10], &whole[at + 1..]].concat());
    for bytes in flipped.chain((0..whole.len()).map(|length| whole[..length].to_vec())) {
        fs::write(path, bytes).unwrap();
        let shelf = open(&folder, "a");
        let found: Vec<_> = (0..20u64).filter_map(|key| Some((key, shelf.get::<Vec<u64>>(digest(key))?))).collect();
        assert!(found.len() < 20 && found.iter().all(|(key, value)| *value == vec![*key; 20]));
    }
}

#[test]
fn runs_side_by_side_both_count() {
    let (_base, folder) = folder();
    let runs = [open(&folder, "a"), open(&folder, "a")];
    runs.iter().zip(0..).for_each(|(run, key)| run.put(key, 0, &key));
    fill(&folder, "b");
    let third = open(&folder, "a");
    third.put(2, 0, &2u64);
    third.commit();
    runs.iter().for_each(Shelf::commit);
    assert_eq!([0, 1, 2].map(|key| open(&folder, "a").get::<u64>(key)), [Some(0), Some(1), Some(2)]);
}

#[test]
fn an_abandoned_draft_and_a_pack_of_another_shelf_are_removed() {
    let (_base, folder) = folder();
    fill(&folder, "a");
    let pack = files(&folder).remove(0);
    let other = folder.path().join("b-0000000000000007");
    fs::rename(pack.parent().unwrap(), &other).unwrap();
    fs::write(other.join("draft"), "half").unwrap();
    assert!(open(&folder, "b").is_empty());
    fill(&folder, "b");
    assert_eq!(files(&folder).len(), 1);
}

#[test]
fn what_others_can_write_is_not_used() {
    let (_base, folder) = folder();
    fill(&folder, "a");
    let pack = files(&folder).remove(0);
    for path in pack.ancestors().take(3) {
        let private = path.metadata().unwrap().permissions();
        assert_eq!(private.mode() & 0o077, 0);
        fs::set_permissions(path, Permissions::from_mode(private.mode() | 0o020)).unwrap();
        assert!(Folder::at(folder.path().into()).ok().is_none_or(|folder| open(&folder, "a").is_empty()));
        fs::set_permissions(path, private).unwrap();
    }
    assert!(!open(&folder, "a").is_empty());
}

#[test]
fn the_oldest_use_goes_first() {
    let (_base, folder) = folder();
    ["a", "b", "c"].iter().for_each(|label| fill(&folder, label));
    fs::create_dir(folder.path().join("notes")).unwrap();
    for shelf in folder.shelves().unwrap() {
        File::open(shelf.path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    }
    open(&folder, "a");
    folder.trim(8000).unwrap();
    assert_eq!(["a", "b", "c"].map(|label| open(&folder, label).is_empty()), [false, true, true]);
    folder.trim(0).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
