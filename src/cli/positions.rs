//! Where a command's positions come from.

use std::io::IsTerminal;
use std::path::Path;

use quadrop_base::error::Result;
use quadrop_base::text::Items;
use quadrop_game::notation::fumen;
use quadrop_jobs::open_or_stdin;

/// The text of the positions, and what errors call it.
pub(super) fn open(file: Option<&Path>) -> Result<(&Path, Items<'_>)> {
    match file.filter(|path| !path.exists()).and_then(Path::to_str).filter(|code| fumen::recognises(code)) {
        Some(code) => Ok((Path::new("the fumen"), Items::of(code.as_bytes()))),
        None if file.is_none() && std::io::stdin().is_terminal() => {
            Ok((Path::new("an empty board"), Items::of(&[])))
        }
        None => open_or_stdin(file.unwrap_or(Path::new("-"))),
    }
}
