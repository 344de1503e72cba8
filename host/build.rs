//! Builds the agent and the extension's engine for WASM, and bundles the JavaScript, so that the binary holds everything.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use base64::Engine;

const TARGET: &str = "wasm32-unknown-unknown";

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for input in [
        "agent-wasm/src",
        "agent-wasm/js",
        "agent-wasm/Cargo.toml",
        "core/src",
        "core/rules",
        "core/build.rs",
        "extension/engine",
        "extension/Cargo.toml",
    ] {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }

    println!("cargo::rerun-if-env-changed=DOMLOADER_WORDS");

    // Folders of their own, because the outer build holds the lock on the usual one. Above `OUT_DIR`, which differs
    // with each set of features, so that a check, a build and a test share them.
    let shared = out.ancestors().find(|folder| folder.ends_with("build")).and_then(Path::parent).unwrap_or(&out);
    std::thread::scope(|scope| {
        scope.spawn(|| build_engine(&workspace, &shared.join("engine"), &out));
        // The first WASM feature set, which wasm2js can translate for pages whose policy forbids WASM.
        let agent = compile(&workspace, "agent", "agent", "-Ctarget-cpu=mvp", &shared.join("agent"));
        let mut bindgen = bindgen("agent", &without_feature_list(&agent, &out));
        bindgen.no_modules(true).and_then(|bindgen| bindgen.generate(&out)).expect("wasm-bindgen reads the agent");
    });

    let wasm = fs::read(out.join("agent_bg.wasm")).expect("wasm-bindgen wrote the module");
    let js = workspace.join("agent-wasm/js");
    write(&out.join("agent.base64"), &base64::engine::general_purpose::STANDARD.encode(wasm));
    write(&out.join("glue.js"), &bundle(&js.join("glue"), "loader"));
    write(&out.join("tracker.js"), &bundle(&js.join("tracker"), "commands"));
}

/// Only a release optimises it, and the bindings are made again only when it has changed.
fn build_engine(workspace: &Path, target_dir: &Path, out: &Path) {
    let is_release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    let engine = compile(workspace, "engine", if is_release { "engine" } else { "dev" }, "", target_dir);
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified(&target_dir.join("engine_bg.wasm")) < modified(&engine) {
        let mut bindgen = bindgen("engine", &engine);
        bindgen.web(true).and_then(|bindgen| bindgen.generate(target_dir)).expect("wasm-bindgen reads the engine");
    }
    for name in ["engine.js", "engine_bg.wasm"] {
        fs::copy(target_dir.join(name), out.join(name)).expect("OUT_DIR is writable");
    }
}

fn bindgen(name: &str, module: &Path) -> wasm_bindgen_cli_support::Bindgen {
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name(name).typescript(name == "engine").omit_default_module_path(name != "engine");
    bindgen.remove_name_section(true).remove_producers_section(true);
    bindgen
}

/// Builds the package `domloader-NAME`, and gives the path of its module.
fn compile(workspace: &Path, name: &str, profile: &str, flags: &str, target_dir: &Path) -> PathBuf {
    let output = Command::new(env::var_os("CARGO").expect("cargo sets CARGO"))
        .args(["build", "--package", &format!("domloader-{name}"), "--profile", profile, "--target", TARGET])
        .arg("--target-dir")
        .arg(target_dir)
        .current_dir(workspace)
        .env("CARGO_ENCODED_RUSTFLAGS", flags)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .output()
        .expect("cargo runs");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(
        !errors.contains("target may not be installed"),
        "the WASM target is missing; run: rustup target add {TARGET}"
    );
    assert!(output.status.success(), "the {name} did not build:\n{errors}");
    let folder = if profile == "dev" { "debug" } else { profile };
    target_dir.join(TARGET).join(folder).join(format!("domloader_{name}.wasm"))
}

/// The prebuilt standard library claims newer features, and wasm-bindgen would make use of them.
fn without_feature_list(module: &Path, out: &Path) -> PathBuf {
    let mut module = walrus::Module::from_file(module).expect("the agent is valid WASM");
    module.customs.remove_raw("target_features");
    let path = out.join("compiled.wasm");
    module.emit_wasm_file(&path).expect("OUT_DIR is writable");
    path
}

/// Joins an ES module and those that it imports into one expression whose value is its exports. It knows only the
/// forms that our modules use, which spares the build a JavaScript toolchain.
fn bundle(folder: &Path, entry: &str) -> String {
    let (mut script, mut added) = (String::new(), Vec::new());
    add_module(folder, entry, &mut script, &mut added);
    format!("(() => {{\n'use strict';\n{script}return ${entry};\n}})()")
}

fn add_module(folder: &Path, name: &str, script: &mut String, added: &mut Vec<String>) {
    if added.iter().any(|earlier| earlier == name) {
        return;
    }
    added.push(name.into());
    let source = fs::read_to_string(folder.join(format!("{name}.js"))).expect("an imported module exists");
    let (mut body, mut exports) = (String::new(), Vec::new());
    // Every document is sent these, so comments and indentation stay behind. No string of ours spans lines.
    let is_comment = |line: &str| {
        line.starts_with("//") || line.starts_with("* ") || matches!(line, "/**" | "*" | "*/") || is_one_comment(line)
    };
    let mut lines = source.lines().map(str::trim_start).filter(|line| !line.is_empty() && !is_comment(line));
    while let Some(line) = lines.next() {
        if let Some(import) = line.strip_prefix("import ") {
            let mut import = import.to_owned();
            while !import.ends_with(';') {
                import += &format!(" {}", lines.next().expect("an import ends"));
            }
            let (names, path) = import.split_once("'./").expect("imports are from the same folder");
            let module = path.trim_end_matches(".js';");
            add_module(folder, module, script, added);
            if let Some(names) = names.strip_suffix(" from ") {
                body += &format!("const {} = ${module};\n", names.trim_start_matches("* as "));
            }
        } else if let Some(declaration) = line.strip_prefix("export ") {
            let (_keyword, rest) = declaration.split_once(' ').expect("an export is a declaration");
            exports.push(rest.split(['(', '=']).next().unwrap_or(rest).trim_matches(['{', '}', ' ']));
            body += &format!("{declaration}\n");
        } else {
            body += &format!("{line}\n");
        }
    }
    *script += &format!("const ${name} = (() => {{\n{body}return {{ {} }};\n}})();\n", exports.join(", "));
}

fn is_one_comment(line: &str) -> bool {
    line.starts_with("/*") && line.find("*/") == Some(line.len() - 2)
}

fn write(path: &Path, text: &str) {
    fs::write(path, text).expect("OUT_DIR is writable");
}
