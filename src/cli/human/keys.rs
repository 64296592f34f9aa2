//! Which key does what.

use std::str::FromStr;

use crossterm::event::{KeyCode, ModifierKeyCode};
use quadrop_base::error::{Error, Result, ensure, invalid, quote};
use quadrop_game::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Steer(Key),
    Hint,
    Pause,
}

/// Each action's name, and its usual keys.
const ACTIONS: [(&str, Action, &str); 10] = [
    ("left", Action::Steer(Key::Left), "left"),
    ("right", Action::Steer(Key::Right), "right"),
    ("down", Action::Steer(Key::Down), "down"),
    ("cw", Action::Steer(Key::Cw), "up|x"),
    ("ccw", Action::Steer(Key::Ccw), "z"),
    ("180", Action::Steer(Key::Half), "a"),
    ("drop", Action::Steer(Key::Drop), "space"),
    ("hold", Action::Steer(Key::Hold), "c"),
    ("hint", Action::Hint, "h"),
    ("pause", Action::Pause, "p"),
];

/// The keys that have no letter: how each is typed, and how it is shown.
const NAMED: [(&str, &str, KeyCode); 9] = [
    ("left", "←", KeyCode::Left),
    ("right", "→", KeyCode::Right),
    ("up", "↑", KeyCode::Up),
    ("down", "↓", KeyCode::Down),
    ("space", "space", KeyCode::Char(' ')),
    ("comma", ",", KeyCode::Char(',')),
    ("enter", "enter", KeyCode::Enter),
    ("tab", "tab", KeyCode::Tab),
    ("shift", "shift", KeyCode::Modifier(ModifierKeyCode::LeftShift)),
];

#[derive(Clone, Debug)]
pub(super) struct Keys(Vec<(KeyCode, Action)>);

impl Keys {
    pub(super) fn action(&self, code: KeyCode) -> Option<Action> {
        self.0.iter().find(|bound| bound.0 == code).map(|bound| bound.1)
    }

    /// The first key of each of these actions, as it is shown.
    pub(super) fn names(&self, actions: &[Action]) -> Vec<String> {
        let first = |action: &Action| self.0.iter().find(|bound| bound.1 == *action).map(|bound| bound.0);
        let name = |code| {
            NAMED.iter().find(|named| named.2 == code).map_or(code.to_string(), |named| named.1.to_owned())
        };
        actions.iter().filter_map(first).map(name).collect()
    }
}

fn code(name: &str) -> Result<KeyCode> {
    ensure!(name != "q", "q quits, so it can do nothing else");
    let letter = name.parse().ok().filter(|letter: &char| !letter.is_control()).map(KeyCode::Char);
    letter.or(NAMED.iter().find(|named| named.0 == name).map(|named| named.2)).ok_or_else(|| {
        invalid!(
            "{} is not a key; give one character, or {}",
            quote(name),
            NAMED.map(|named| named.0).join(", ")
        )
    })
}

/// Reads `left=j,cw=k|up`. An action that is left out keeps those of its usual keys that are still free.
impl FromStr for Keys {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (text, mut keys) = (text.to_lowercase(), Self(Vec::new()));
        for pair in text.split(',').filter(|pair| !pair.trim().is_empty()) {
            let (name, names) =
                pair.split_once('=').ok_or_else(|| invalid!("{} is not ACTION=KEY", quote(pair)))?;
            let &(_, action, _) = ACTIONS.iter().find(|action| action.0 == name.trim()).ok_or_else(|| {
                invalid!(
                    "{} is not an action; they are {}",
                    quote(name),
                    ACTIONS.map(|action| action.0).join(", ")
                )
            })?;
            for name in names.split('|').map(str::trim) {
                ensure!(keys.action(code(name)?).is_none(), "{} is given twice", quote(name));
                keys.0.push((code(name)?, action));
            }
        }
        let given = keys.clone();
        for (name, action, usual) in ACTIONS.into_iter().filter(|own| given.names(&[own.1]).is_empty()) {
            let codes = usual.split('|').flat_map(code).filter(|&code| given.action(code).is_none());
            keys.0.extend(codes.map(|code| (code, action)));
            let is_needed = !matches!(action, Action::Hint | Action::Pause | Action::Steer(Key::Half));
            ensure!(
                !is_needed || !keys.names(&[action]).is_empty(),
                "{name} has lost its key, so give it another"
            );
        }
        Ok(keys)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_is_given_takes_the_place_of_the_usual_ones() {
        let keys: Keys = "Left=A, cw=k|tab".parse().unwrap();
        let actions = [KeyCode::Char('a'), KeyCode::Left, KeyCode::Tab, KeyCode::Up, KeyCode::Char('c')];
        let steering = [Some(Key::Left), None, Some(Key::Cw), None, Some(Key::Hold)];
        assert_eq!(actions.map(|code| keys.action(code)), steering.map(|key| key.map(Action::Steer)));
        for (text, cause) in [
            ("left=j,right=j", "twice"),
            ("left=c", "hold has lost"),
            ("drop=q", "quits"),
            ("jump=j", "not an action"),
        ] {
            assert!(text.parse::<Keys>().unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
