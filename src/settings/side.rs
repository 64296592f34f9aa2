//! One of several players, as a command names it.

use std::path::Path;

use super::{Keywords, MachineSettings, PlayerSettings};
use crate::error::{Result, Setting, ensure};
use crate::run::AnyPlayer;

/// One of the players of a comparison.
///
/// ```
/// use quadrop::settings::{CompareSettings, Keywords, Side};
/// use quadrop::{AnyPlayer, Bot, Control, Model};
///
/// let own = AnyPlayer::new(Bot::new(Model::builtin("lee")?));
/// let sides = [Side::Own(own), Side::Text("dt10,preset=greedy".into())];
/// let settings = CompareSettings::from_keywords(Keywords::default().with("height", 6).with("steps", 2))?;
/// assert_eq!(settings.run_all(&sides, &Control::new())?.ranking, [1, 0]);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Side {
    /// As it is typed: a model with any settings of its own after commas, such as `mlp,preview=0,beam=6,3`, or
    /// `bot=COMMAND` with any settings before it, such as `think=0.1,bot=./mine --depth 2`.
    Text(String),
    /// A player of your own.
    Own(AnyPlayer),
}

impl PlayerSettings {
    /// Reads a [`Side::Text`].
    pub(super) fn of_side(text: &str) -> Result<Self> {
        let mut keywords = Keywords::default();
        // A file's name may hold commas and `=` too, so the longest start that names a file is the model.
        let ends = text.match_indices(',').map(|comma| comma.0).chain([text.len()]);
        let file_end = ends.rev().find(|&end| Path::new(&text[..end]).is_file());
        let mut parts: Vec<String> = Vec::new();
        let mut rest = Some(text);
        if let Some(end) = file_end {
            keywords.push("model", vec![text[..end].into()]);
            rest = text.get(end + 1..);
        }
        let has_bot = text.split(',').any(|part| part.trim_start().starts_with("bot="));
        while let Some(left) = rest {
            if let Some(command) = left.trim_start().strip_prefix("bot=") {
                keywords.push("bot", vec![command.into()]);
                break;
            }
            let part;
            (part, rest) = left.split_once(',').map_or((left, None), |(part, rest)| (part, Some(rest)));
            let is_setting = part.contains('=') || part.starts_with("no-");
            match parts.last_mut() {
                None if file_end.is_none() && !(has_bot && is_setting) => parts.push(format!("model={part}")),
                // A comma that no `name=` follows belongs to the value before it, as in `beam=6,3`.
                Some(last) if !is_setting => last.extend([",", part]),
                _ => parts.push(part.trim().to_owned()),
            }
        }
        for part in &parts {
            let (name, value) = part.split_once('=').unzip();
            keywords.push(name.unwrap_or(part), value.into_iter().map(Into::into).collect());
        }
        let side = Self::from_keywords(keywords)?;
        let [threads, backend] = ["threads", "backend"].map(Setting);
        ensure!(
            side.machine == MachineSettings::default(),
            "{threads} and {backend} are for all sides at once"
        );
        Ok(side)
    }
}
