//! Positions in JSON: a user's own, and all that quadrop writes.
//!
//! | Written by | Known by | Differs in |
//! |---|---|---|
//! | `replay`, for a match | `a` and `b` | It holds a position for each side |
//! | An environment | Numbers in its `queue` | Its `board` gives the height, and `versus` the streak and the garbage |
//! | The Tetris Bot Protocol | The `type` `start` | The rows of its `board` go up from the bottom |

use std::collections::BTreeSet;

use quadrop_base::error::{Place, Result, ensure, invalid, quote};
use quadrop_base::text::{self, Notes};
use serde_json::{Map, Value};

use super::positions::Position;
use super::{drawing, pattern, queue};
use crate::{Board, MAX_ROWS, Piece, Rules};

/// The totals that quadrop writes beside a position. Where all of one set stand together, none needs a warning.
const TOTALS: [&[&str]; 3] = [
    &["game", "pieces", "lines", "score", "end"],
    &["game", "pieces", "frame"],
    &["pieces", "lines", "attack"],
];
/// The most rows of garbage that can wait.
const MOST_GARBAGE: u32 = 1000;
/// The most keys that are remembered as named, so that memory is constant.
const MOST_NAMED: usize = 1000;

/// Reads the objects of one file, and names each key that it does not use once.
#[derive(Default)]
pub(super) struct JsonReader {
    named: BTreeSet<String>,
    /// Whether they are set-ups for perfect clears.
    pub reads_setups: bool,
}

/// The keys of an object that have not been used yet.
struct Fields(Map<String, Value>);

impl Fields {
    fn of(object: Value) -> Self {
        Self(serde_json::from_value(text::with_lowercase_keys(object)).unwrap_or_default())
    }

    /// Reads the first of these keys that is there, or null if none is.
    fn take<T>(&mut self, names: &[&str], read: impl FnOnce(Value) -> Result<T>) -> Result<T> {
        let name = names.iter().find(|&&name| self.0.contains_key(name)).unwrap_or(&names[0]);
        read(self.0.shift_remove(*name).unwrap_or_default()).at(name)
    }
}

impl JsonReader {
    pub(super) fn read(&mut self, object: Value, notes: &mut Notes) -> Result<Vec<Position>> {
        let mut fields = Fields::of(object);
        let has_board = fields.0.contains_key("board");
        if let Some(kind) =
            fields.0.get("type").and_then(Value::as_str).filter(|&kind| !has_board && kind != "start")
        {
            notes.add(1, "skipped a message that has no board", kind);
            return Ok(Vec::new());
        }
        let is_match =
            !has_board && ["a", "b"].iter().all(|&side| fields.0.get(side).is_some_and(Value::is_object));
        let mut positions = Vec::new();
        if is_match {
            let (rules, height) = (
                rules(&mut fields, Some(Rules::GUIDELINE), notes)?,
                fields.take(&["height"], parse::<Option<usize>>)?,
            );
            for side in ["a", "b"] {
                let mut own = fields.take(&[side], |own| Ok(Fields::of(own)))?;
                positions.push(Position { rules, height, ..position(&mut own, notes).at(side)? });
                self.name_unused(own, notes);
            }
        } else if self.reads_setups {
            positions.push(setup(&mut fields, notes)?);
        } else {
            positions.push(position(&mut fields, notes)?);
        }
        self.name_unused(fields, notes);
        Ok(positions)
    }

    fn name_unused(&mut self, Fields(fields): Fields, notes: &mut Notes) {
        let totals = TOTALS.iter().find(|set| set.iter().all(|&key| fields.contains_key(key)));
        for key in fields.keys().filter(|key| totals.is_none_or(|set| !set.contains(&key.as_str()))) {
            if self.named.len() == MOST_NAMED || self.named.insert(key.chars().take(100).collect()) {
                notes.add(1, "skipped a key that a position does not use", key);
            }
        }
    }
}

fn position(fields: &mut Fields, notes: &mut Notes) -> Result<Position> {
    ensure!(fields.0.contains_key("board"), "missing field `board`");
    // The board of a `start` has all 40 rows, and the last is the top one, which no drawing from the top down leaves empty.
    let ends_empty =
        fields.0["board"][MAX_ROWS - 1].as_array().is_some_and(|row| row.iter().all(Value::is_null));
    let is_start = ends_empty || fields.0.get("type").is_some_and(|kind| kind == "start");
    let observed_rows = fields.0.get("queue").filter(|queue| queue[0].is_number()).and_then(|_| {
        fields.0["board"].as_array().filter(|rows| rows.first().is_some_and(Value::is_array)).map(Vec::len)
    });
    let is_guideline = is_start || observed_rows.is_some() && fields.0.contains_key("versus");
    if is_start {
        fields.0.shift_remove("type");
        fields.0["board"].as_array_mut().into_iter().for_each(|rows| rows.reverse());
    } else if is_guideline {
        fields.0.shift_remove("placements");
        let counts = fields.take(&["versus"], parse::<[Value; 3]>)?;
        fields.0.extend(["combo", "back_to_back", "garbage"].map(str::to_owned).into_iter().zip(counts));
    }
    let (piece, (quiz_held, queue)) = (fields.take(&["piece"], pieces)?.1, fields.take(&["queue"], pieces)?);
    ensure!(
        piece.is_empty() || queue.is_empty() || queue.starts_with(&piece),
        "`queue` starts with the current piece, and here it differs from `piece`"
    );
    let held = fields.take(&["held", "hold"], held)?;
    ensure!(held.zip(quiz_held).is_none_or(|(a, b)| a == b), "`queue` and `held` name different held pieces");
    let rules = rules(fields, is_guideline.then_some(Rules::GUIDELINE), notes)?;
    let hidden_rows = rules.map_or(0, |rules| rules.lock_rows() - rules.height());
    Ok(Position {
        board: fields.take(&["board"], |rows| board(&rows, notes))?,
        queue: if queue.is_empty() { piece } else { queue },
        held: held.or(quiz_held),
        combo: fields.take(&["combo"], |combo| count(&combo, u8::MAX.into()))? as u8,
        back_to_back: fields.take(&["back_to_back", "b2b"], chain)?.max(fields.take(&["chain"], chain)?),
        garbage: fields.take(&["garbage", "waiting"], garbage)?,
        garbage_rows: fields.take(&["garbage_rows"], |rows| count(&rows, MAX_ROWS as u32))? as u8,
        height: fields
            .take(&["height"], parse::<Option<usize>>)?
            .or(observed_rows.map(|rows| rows.saturating_sub(hidden_rows))),
        rules,
        ..Position::default()
    })
}

/// A position that may also have `lines`, a pattern for its `queue`, and a `hold` that is true or false.
fn setup(fields: &mut Fields, notes: &mut Notes) -> Result<Position> {
    let has = |key, is_kind: fn(&Value) -> bool| fields.0.get(key).is_some_and(is_kind);
    // Beside `pieces`, the lines are those of a game so far.
    let has_lines = has("lines", |lines| !lines.is_null()) && !has("pieces", Value::is_number);
    let has_pattern = has("queue", |queue| queue.as_str().is_some_and(pattern::recognises));
    let has_switch = has("hold", Value::is_boolean);
    let lines = has_lines.then(|| fields.take(&["lines"], |lines| count(&lines, MAX_ROWS as u32)));
    let pattern = has_pattern.then(|| fields.take(&["queue"], parse)).transpose()?;
    let has_hold = !has_switch || fields.take(&["hold"], parse)?;
    let position = position(fields, notes)?;
    let no_hold = (!has_hold).then(|| position.rules.unwrap_or(Rules::GUIDELINE).without_hold());
    let lines = lines.transpose()?.map(|lines| lines as usize);
    Ok(Position { lines, pattern, rules: no_hold.or(position.rules), ..position })
}

fn chain(length: Value) -> Result<u32> {
    if let Value::Bool(is_on) = length { Ok(is_on.into()) } else { count(&length, u32::MAX) }
}

fn parse<T: serde::de::DeserializeOwned>(value: Value) -> Result<T> {
    T::deserialize(value).map_err(|error| text::json_cause(&error))
}

fn rules(fields: &mut Fields, implied: Option<Rules>, notes: &mut Notes) -> Result<Option<Rules>> {
    let name = fields.take(&["rules"], Ok)?;
    let named = name.as_str().and_then(|name| Rules::named(name, None).ok());
    if named.is_none() && !name.is_null() {
        notes.add(1, "skipped rules that quadrop does not have", &name.to_string().replace('"', ""));
    }
    let Some(rules) = named.or(implied) else { return Ok(None) };
    let mut allows = |key| fields.take(&[key], parse::<Option<bool>>).map(|has| has != Some(false));
    Ok(Some(rules.allowing(allows("has_hold")?, allows("has_tucks")?)))
}

/// A whole number, which may be in quotes if it is too short for a row of cells.
fn whole(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str().filter(|digits| digits.len() <= 4)?.parse().ok())
}

/// Null counts as 0.
fn count(value: &Value, most: u32) -> Result<u32> {
    let count = if value.is_null() { Some(0) } else { whole(value).filter(|&count| count <= most.into()) };
    let count =
        count.ok_or_else(|| invalid!("{} is not a count from 0 to {most}", quote(&value.to_string())))?;
    Ok(count as u32)
}

fn garbage(value: Value) -> Result<Vec<u32>> {
    let attacks = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
    let mut attacks = attacks.iter().map(|rows| count(rows, MOST_GARBAGE)).collect::<Result<Vec<_>>>()?;
    attacks.retain(|&rows| rows > 0);
    let rows: u64 = attacks.iter().copied().map(u64::from).sum();
    ensure!(rows <= MOST_GARBAGE.into(), "{rows} rows wait, and the limit is {MOST_GARBAGE}");
    Ok(attacks)
}

fn numbered_piece(number: &Value) -> Result<Piece> {
    let piece = number.as_u64().and_then(|number| Piece::ALL.get(number as usize)).copied();
    piece.ok_or_else(|| invalid!("{} is not a piece; 0 to 6 stand for IOTSZJL", quote(&number.to_string())))
}

/// An environment shows an empty hold as 7.
fn held(value: Value) -> Result<Option<Piece>> {
    match value {
        _ if value == 7 || value == "" => Ok(None),
        Value::Number(_) => numbered_piece(&value).map(Some),
        _ => parse(value),
    }
}

/// The held piece, if they are written as in a quiz, and the queue.
fn pieces(value: Value) -> Result<(Option<Piece>, Vec<Piece>)> {
    match (&value, &*value.to_string()) {
        (_, "null" | "\"\"" | "[]") => Ok((None, Vec::new())),
        (Value::Array(numbers), _) if numbers[0].is_number() => {
            Ok((None, numbers.iter().map(numbered_piece).collect::<Result<_>>()?))
        }
        (_, letters) => queue::read_with_hold(letters, &mut Notes::unheard()),
    }
}

/// Row masks from the bottom up, or else a matrix or a drawing from the top down.
fn board(value: &Value, notes: &mut Notes) -> Result<Board> {
    match value {
        Value::String(drawn) => drawing::parse(drawn, notes),
        Value::Array(rows)
            if rows.is_empty()
                || rows.iter().any(Value::is_number)
                || rows.len() < MAX_ROWS && whole(&rows[0]).is_some() =>
        {
            let mask = |row: &Value| {
                whole(row)
                    .and_then(|mask| mask.try_into().ok())
                    .ok_or_else(|| invalid!("{row} is not a row mask from 0 to 1023"))
            };
            Board::from_rows(&rows.iter().map(mask).collect::<Result<Vec<_>>>()?)
        }
        Value::Array(_) => drawing::parse_matrix(&value.to_string(), notes),
        _ => Err(invalid!("this must be a list of row masks, bottom row first")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Piece::{I, L, O, S, T};

    fn read(object: &Value) -> (Vec<Position>, Vec<String>) {
        let mut warnings = Vec::new();
        let text = format!("{object}\n{object}");
        let positions: Vec<_> =
            Position::read(text.as_bytes(), |note| warnings.push(note)).map(Result::unwrap).collect();
        (positions, warnings)
    }

    #[test]
    fn a_position_is_the_same_whoever_wrote_it() {
        let cells = |mask: u16| (0..10).map(|x| mask >> x & 1).collect::<Vec<_>>();
        let letters =
            |mask| cells(mask).into_iter().map(|cell| (cell == 1).then_some("G")).collect::<Vec<_>>();
        let observed: Vec<_> = [vec![0; 22], vec![1, 511]].concat().into_iter().map(cells).collect();
        let side = json!({"board": [511, 1], "held": "L", "queue": "TSOI", "pieces": 9, "lines": 2, "attack": 0,
            "combo": 3, "back_to_back": true, "waiting": 4});
        for object in [
            json!({"board": [511, 1], "queue": "[L](T)SOI", "rules": "guideline", "combo": 3, "back_to_back": 1, "garbage": [4]}),
            json!({"board": ["511", "1"], "queue": "TSOI", "hold": "L", "rules": "guideline", "combo": "3", "b2b": 1, "garbage": "4"}),
            json!({"board": observed, "queue": [2, 3, 1, 0], "hold": 6, "versus": [3, 1, 4], "placements": [[0]]}),
            json!({"game": 0, "pieces": 18, "frame": 99, "a": side, "b": side}),
            json!({"type": "start", "board": ([511, 1, 0].map(letters)), "queue": ["T", "S", "O", "I"], "hold": "L",
                "combo": 3, "back_to_back": true, "garbage": 4}),
        ] {
            let (positions, warnings) = read(&object);
            assert_eq!((positions.len(), warnings), (if object["a"].is_null() { 2 } else { 4 }, vec![]));
            for Position { board, queue, held, combo, back_to_back, garbage, rules, height, .. } in positions
            {
                assert_eq!(
                    (board.rows(), queue, held),
                    (&[511, 1][..], vec![T, S, O, I], Some(L)),
                    "{object}"
                );
                assert_eq!((combo, back_to_back, garbage), (3, 1, vec![4]), "{object}");
                assert_eq!((rules, height.unwrap_or(20)), (Some(Rules::GUIDELINE), 20), "{object}");
            }
        }
    }

    #[test]
    fn a_key_that_is_not_used_is_named_once() {
        let (_, warnings) = read(&json!({"board": [], "score": 5, "has_hold": false}));
        let named = |key| format!("line 1: skipped a key that a position does not use: `{key}`");
        assert_eq!(warnings, ["score", "has_hold"].map(named));
    }

    #[test]
    fn an_impossible_value_is_refused_with_its_key() {
        for (field, message) in [
            (r#""combo": -1"#, "combo: `-1` is not a count from 0 to 255"),
            (r#""combo": 256"#, "combo: `256` is not a count"),
            (r#""back_to_back": 1.5"#, "back_to_back: `1.5` is not a count"),
            (r#""garbage": [2, true]"#, "garbage: `true` is not a count"),
            (r#""garbage": [600, 600]"#, "garbage: 1200 rows wait"),
            (r#""queue": [2, 7]"#, "queue: `7` is not a piece"),
            (r#""queue": "[L](T)", "held": "S""#, "`queue` and `held` name different"),
        ] {
            let error = Position::parse(format!(r#"{{"board": [], {field}}}"#)).unwrap_err().to_string();
            assert!(error.starts_with(&format!("line 1: {message}")), "{error}");
        }
    }
}
