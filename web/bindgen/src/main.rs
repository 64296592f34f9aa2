//! Writes a module's JavaScript bindings: `bindgen MODULE FOLDER`.
//!
//! wasm-bindgen's command does the same, but must be installed at the very version that the module was built with.
//! Here the lock file sees to that.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] =
        Vec::from_iter(std::env::args_os()).try_into().map_err(|_| "usage: bindgen MODULE FOLDER")?;
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("quadrop").web(true)?.typescript(true);
    Ok(bindgen.omit_default_module_path(true).remove_name_section(true).generate(folder)?)
}
