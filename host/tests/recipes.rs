//! The recipe folder, through the library and the real binary.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use domloader::{A3NodeStorage, Plan, Recipe};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

const FORMAT_1: &str =
    "{\n\"domain\": \"shop.test\",\n\"acts\": [{\"kind\": \"load_more\", \"cycles\": 7}],\n\"replay_count\": 3}";

fn holding(contents: impl AsRef<[u8]>) -> (TempDir, A3NodeStorage, PathBuf) {
    let state = tempdir().unwrap();
    let file = state.path().join("a3nodes/a3node_shop_test.json");
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, contents).unwrap();
    let storage = A3NodeStorage::new(state.path());
    (state, storage, file)
}

fn replay(storage: &A3NodeStorage) -> Result<(), domloader::Error> {
    storage.record(&"https://shop.test/list".parse().unwrap(), &Plan::default(), true)
}

fn count(storage: &A3NodeStorage) -> u64 {
    storage.load("shop.test").unwrap().unwrap().replay_count()
}

#[test]
fn files_saved_on_windows_load() {
    let text = format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let (_state, storage, _) = holding(bytes);
        let recipe = storage.load("https://WWW.Shop.test:8443/a").unwrap().unwrap();
        assert!(recipe.battle_tested() && recipe.acts()[0].cycles == 7);
    }
}

#[test]
fn a_truncated_file_is_set_aside() {
    let (_state, storage, file) = holding(&FORMAT_1[..30]);
    assert!(storage.load("shop.test").unwrap_err().message.contains("a3node_shop_test.json.corrupt"));
    assert_eq!(fs::read_to_string(file.with_extension("json.corrupt")).unwrap(), FORMAT_1[..30]);
    assert_eq!(storage.load("shop.test").unwrap(), None);
    replay(&storage).unwrap();
    assert_eq!(count(&storage), 1);
}

#[test]
fn a_newer_format_is_left_untouched() {
    let (_state, storage, file) = holding("{\"format\": 3}");
    assert!(storage.load("shop.test").unwrap_err().message.contains("format 3"));
    assert!(replay(&storage).is_err());
    assert_eq!(fs::read_to_string(file).unwrap(), "{\"format\": 3}");
}

#[test]
fn hosts_with_one_file_name_keep_their_own_recipes() {
    let (_state, storage, _) = holding(FORMAT_1);
    assert_eq!(storage.load("shop_test").unwrap(), None);
    assert!(!storage.delete("shop_test").unwrap());
    storage.save(&Recipe::new("shop_test", "2026-06-01T10:00:00Z")).unwrap();
    assert_eq!(count(&storage), 3);
    assert!(storage.delete("shop.test").unwrap());
    assert_eq!(storage.load("shop_test").unwrap().unwrap().domain(), "shop_test");
}

#[test]
fn no_domain_writes_outside_the_folder() {
    let state = tempdir().unwrap();
    let storage = A3NodeStorage::new(state.path().join("in"));
    for domain in ["../../x", "..", "/x", "a/../../b", "[::1]"] {
        _ = storage.save(&Recipe::new(domain, "2026-06-01T10:00:00Z"));
    }
    for folder in [state.path().to_owned(), state.path().join("in")] {
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    }
    assert!(storage.load("::1").unwrap().is_some());
}

/// Starts this test program again, to run only `test`, as a writer to `state`.
fn writer(test: &str, state: &Path) -> std::process::Child {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", test]).env("RECIPE_WRITER", state).stdout(Stdio::null()).spawn().unwrap()
}

/// In a process that `writer` started, records replays and returns true.
fn write_if_asked(replays: usize) -> bool {
    let Some(storage) = env::var_os("RECIPE_WRITER").map(A3NodeStorage::new) else { return false };
    (0..replays).for_each(|_| replay(&storage).unwrap());
    true
}

#[test]
fn eight_processes_lose_no_count() {
    if write_if_asked(20) {
        return;
    }
    let (state, storage, _) = holding(FORMAT_1);
    for mut child in [(); 8].map(|()| writer("eight_processes_lose_no_count", state.path())) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(count(&storage), 3 + 8 * 20);
}

#[test]
fn a_kill_during_a_write_leaves_a_whole_file_and_no_lock() {
    if write_if_asked(5000) {
        return;
    }
    let (state, storage, _) = holding(FORMAT_1);
    for round in 0..8 {
        let before = count(&storage);
        let mut child = writer("a_kill_during_a_write_leaves_a_whole_file_and_no_lock", state.path());
        while count(&storage) <= before + round && child.try_wait().unwrap().is_none() {
            thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        let after = count(&storage);
        replay(&storage).unwrap();
        assert!(after > before && count(&storage) == after + 1);
    }
}

#[test]
fn the_commands_import_list_show_and_delete() {
    let state = tempdir().unwrap();
    fs::write(state.path().join("mine.json"), FORMAT_1).unwrap();
    fs::write(state.path().join("bad.json"), "{").unwrap();
    let run = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_domloader"));
        let output = command.arg("recipes").args(line.split(' ')).current_dir(state.path()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    let json = |line| serde_json::from_str::<Value>(&run(line).1).unwrap();
    assert_eq!(run("list --json"), (0, "[]\n".into()));
    assert_eq!((run("import mine.json").0, run("import bad.json").0), (0, 1));
    assert!(run("list").1.ends_with("shop.test  load_more  3        yes            -\n"));
    assert_eq!(json("list --json")[0]["battle_tested"], true);
    assert_eq!(json("show https://www.SHOP.test/a")["acts"][0]["cycles"], 7);
    assert_eq!([run("delete Shop.Test").0, run("delete shop.test").0, run("show shop.test").0], [0, 1, 1]);
}
