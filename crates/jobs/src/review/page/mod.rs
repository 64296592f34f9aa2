//! The web page. It holds the moves around each moment that can be clicked, and its script plays them.

mod clips;

use quadrop_base::error::Result;
use quadrop_base::text::{joined, shell_word};
use quadrop_game::scene::PIECE_COLOURS;
use quadrop_run::Control;
use serde_json::json;

use super::judge::Judge;
use super::report::{FATAL_COST, LEAST_ODDS};
use super::tally::Bar;
use super::{Ending, Games, Mistake, ReviewReport};

/// The most rows in each of the lists. With the chart's bars, they bound the size of the page.
const LISTED: usize = 200;
/// The moves that the page has before a moment, and after it.
const AROUND: [u64; 2] = [30, 15];
/// The page has every move of a recording this short. The endings of a longer one share as many, to show how each began.
const WHOLE: u64 = 20_000;

/// `verdicts` are on every move that was searched. `None` if it is stopped.
pub(super) fn render(
    report: &ReviewReport,
    chart: &[Bar],
    verdicts: &[Mistake],
    games: &mut Games,
    judge: &mut Judge,
    control: &Control,
) -> Result<Option<String>> {
    let calls = &report.closest_calls[..LISTED.min(report.closest_calls.len())];
    let mistakes = report.mistakes.iter().take(LISTED);
    let missed = report.missed_attack.iter().take(LISTED);
    let endings: Vec<_> = report.endings_losses_first().take(LISTED).collect();
    let is_listed = |loss: &&Ending| endings.iter().any(|ending| ending.game == loss.game);
    let unlisted: Vec<_> = chart.iter().flat_map(|bar| &bar.loss).filter(|loss| !is_listed(loss)).collect();
    let [before, after] = if report.pieces <= WHOLE { [WHOLE; 2] } else { AROUND };
    let around = |(game, at): (u64, u64)| (game, [at.saturating_sub(before), at + after]);
    let fall = |ending: &&Ending| {
        let earliest = ending.pieces.saturating_sub(WHOLE / endings.len() as u64);
        (ending.game, [ending.safe_at.saturating_sub(before).max(earliest), ending.pieces])
    };
    let wanted = (calls.iter().chain(chart.iter().map(|bar| &bar.worst)).map(|call| (call.game, call.at)))
        .chain(mistakes.clone().chain(missed.clone()).map(|mistake| (mistake.game, mistake.at)))
        .map(around)
        .chain(endings.iter().map(fall))
        .chain(unlisted.iter().map(|loss| (loss.game, [loss.pieces.saturating_sub(AROUND[1]), loss.pieces])));
    // A closest call shows the search's move too, mistake or not.
    let is_new = |&(game, at): &(u64, u64)| !verdicts.iter().any(|m| (m.game, m.at) == (game, at));
    let moments: Vec<_> = calls.iter().map(|call| (call.game, call.at)).filter(is_new).collect();
    let clips = clips::cut(games, judge, wanted.collect(), &moments, control)?;
    if control.is_stopped() {
        return Ok(None);
    }
    let at_calls = clips.iter().flat_map(|clip| &clip.spots).map(|spot| judge.verdict(spot));
    let at_calls = at_calls.collect::<Result<Vec<_>>>()?;
    let shown = verdicts.iter().filter(|m| clips.iter().any(|clip| clip.holds(m.game, m.at)));

    // A script's numbers have 53 bits, and a game's has 64.
    let place = |game: u64, at: u64| json!({"game": game.to_string(), "at": at});
    let with = |game, at, fields| joined([fields, place(game, at)]);
    let verdict = |m: &Mistake| {
        with(m.game, m.at, json!({"cost": m.cost, "attack": m.attack, "best": clips::drawn(m.best)}))
    };
    let ending = |e: &&Ending| {
        with(e.game, e.pieces, json!({"lost": e.end.is_loss(), "lines": e.lines, "how": e.to_string()}))
    };
    let bar =
        |bar: &Bar| with(bar.worst.game, bar.worst.at, json!({"value": bar.worst.value, "mean": bar.mean()}));
    let name = &games.reader().name;
    let data = json!({
        "file": name.file_name().unwrap_or_default().to_string_lossy(),
        "command": format!("quadrop replay {}", shell_word(&name.display().to_string())),
        "player": report.player,
        "sides": report.sides,
        "rules": report.rules.to_string(),
        "height": report.rules.height(),
        "rows": report.rules.lock_rows(),
        "method": report.method(),
        "games": report.game_count,
        "losses": report.losses,
        "pieces": report.pieces,
        "lines": report.lines,
        "searched": report.searched,
        "calm": report.empty_value,
        "peak": report.highest_stack.map_or(0, |peak| peak.height),
        "cut": report.cut,
        "scale": report.scale,
        "objective": report.objective,
        "leastOdds": LEAST_ODDS,
        "leastCost": judge.least_cost(),
        "fatalCost": FATAL_COST,
        "colours": PIECE_COLOURS,
        "chart": Vec::from_iter(chart.iter().map(bar)),
        "calls": Vec::from_iter(calls.iter().map(|call| with(call.game, call.at, json!(call)))),
        "mistakes": Vec::from_iter(mistakes.map(verdict)),
        "missed": Vec::from_iter(missed.map(verdict)),
        "endings": Vec::from_iter(endings.iter().map(ending)),
        "unlisted": Vec::from_iter(unlisted.iter().map(ending)),
        "counts": {"calls": report.closest_calls.len(), "mistakes": report.mistakes.len(), "missed": report.missed_attack.len(), "endings": report.game_count},
        "verdicts": Vec::from_iter(shown.chain(&at_calls).map(verdict)),
    });
    let clips = serde_json::to_string(&clips).expect("the keys are strings");
    // Only `<` can end a script element, and in JSON it stands only in strings. The script never writes markup.
    let data = format!("[{data},{clips}]").replace('<', "\\u003c");
    let (style, script) =
        (concat!(include_str!("palette.css"), include_str!("page.css")), include_str!("page.js"));
    Ok(Some(format!(include_str!("page.html"), style = style, script = script, data = data)))
}
