//! Another engine's trace against this engine.

use quadrop_base::Seed;
use quadrop_base::error::{Place, Result, Setting, ensure, invalid, quote};
use quadrop_base::text::{Items, Notes};
use quadrop_engine::search::{Bot, Lookahead};
use quadrop_engine::{Game, RankedMove};
use quadrop_formats::trace::{self, Entry, Features, JavaGame, Logged, Position, Sent, Step};
use quadrop_game::notation::queue;
use quadrop_game::notation::records::{Record, Records};
use quadrop_game::{
    Board, Columns, Dealer, End, Limit, Outcome, Piece, Placement, Randomizer, Rules, Spin, Streak, Supply,
    Turn,
};
use quadrop_model::{Feature, JAVA_DIVISORS, JAVA_INPUTS, Model, java_bonus};
use quadrop_run::Control;
use quadrop_simd::Backend;

use super::{Check, CheckReport, Scene, TOLERANCE, Verdict, ignore};

/// Checks another engine's log of its moves against this engine. docs/checking.md gives the layouts of such a trace.
///
/// ```
/// use quadrop::{Rules, TraceCheck};
///
/// let trace = r#"{"piece": "O", "cells": [[0, 0], [1, 0], [0, 1], [1, 1]], "after": [3, 3]}"#;
/// assert_eq!(TraceCheck::new(Rules::classic(20)?).run(trace)?.differences, 0);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TraceCheck {
    pub(super) options: Check,
    pub(super) rules: Rules,
    pub(super) model: Option<Model>,
}

struct Checker<'a> {
    settings: &'a TraceCheck,
    backend: Backend,
    bot: Bot,
    is_java: bool,
    report: CheckReport,
    /// The game that the plain layout is in, and its label.
    rules: Rules,
    outcome: Outcome,
    game: Option<serde_json::Value>,
    /// After a difference, the rest of a game would differ too.
    has_strayed: bool,
    /// Whether the trace has said that the game is over.
    is_over: bool,
}

impl TraceCheck {
    /// `rules` are those of a trace that names none.
    pub fn new(rules: Rules) -> Self {
        Self { options: Check::default(), rules, model: None }
    }

    /// The model whose values and choices were logged. The default is the original Java program's own network.
    #[must_use]
    pub fn model(self, model: Model) -> Self {
        Self { model: Some(model), ..self }
    }

    setters!(backend: Backend, tolerance: f64);

    /// Checks a trace, which is text or a file's bytes. One that cannot be read is an error, and not a difference.
    pub fn run(&self, trace: impl AsRef<[u8]>) -> Result<CheckReport> {
        self.run_with(trace, &Control::new())
    }

    /// Checks until the trace ends or a stop is requested. Keys that are not checked give a warning.
    pub fn run_with(&self, trace: impl AsRef<[u8]>, control: &Control) -> Result<CheckReport> {
        self.check(Items::of(trace.as_ref()), control)
    }

    pub(super) fn check(&self, items: Items, control: &Control) -> Result<CheckReport> {
        self.options.validate(control)?;
        let backend = self.options.settings.machine.backend.unwrap_or_default();
        let model = self.model.clone().map_or_else(|| Model::builtin("demo"), Ok)?;
        let mut checker = Checker {
            settings: self,
            backend,
            is_java: model.java_network().is_some(),
            bot: Bot::build(&model, Lookahead::GREEDY, backend),
            report: CheckReport::default(),
            rules: self.rules,
            outcome: Outcome::default(),
            game: None,
            has_strayed: false,
            is_over: false,
        };
        let mut records =
            Records::new(items, Notes::new(|note| control.warn(format_args!("the trace, {note}"))));
        while !control.is_stopped()
            && let Some((line, record)) = records.read()?
        {
            let Record::Object(object) = record else {
                return Err(invalid!("a trace is JSON Lines; see docs/checking.md"));
            };
            if checker.report.positions % 4096 == 4095 {
                control.progress(records.items.share(), "");
            }
            let verdict = match trace::entry(object).on_line(line)? {
                Entry::Position(position) => checker.position(&position).map(Some),
                Entry::Game(game) => checker.java_game(&game).map(Some),
                Entry::Step(step) => checker.step(&step),
            };
            if let Some(verdict) = verdict.on_line(line)? {
                checker.report.add(line as u64, verdict);
            }
        }
        ensure!(checker.report.positions > 0 || control.is_stopped(), "this trace holds no move to check");
        let keys: Vec<_> = checker.report.ignored.iter().map(|key| quote(key)).collect();
        if !keys.is_empty() {
            control.warn(format_args!(
                "these keys of the trace are unknown, and were not checked: {}",
                keys.join(", ")
            ));
        }
        Ok(checker.report)
    }
}

fn scene(before: &Board) -> Scene<'_> {
    Scene { before: before.rows(), ours: None, theirs: None, other: "trace" }
}

/// A move as the original Java program names it.
fn rot_col(placement: Placement) -> [i32; 2] {
    [placement.rotation.into(), placement.box_column()]
}

fn trimmed(rows: &[u16]) -> &[u16] {
    &rows[..rows.len() - rows.iter().rev().take_while(|&&row| row == 0).count()]
}

/// Whether the move that left `after` ended the game. Except under reference rules, that depends on the next piece. So
/// it is as `logged`, provided that some piece has no move.
fn is_over(rules: Rules, after: &Board, logged: Option<bool>) -> bool {
    if rules == Rules::REFERENCE {
        return rules.is_topped_out(&Columns::of(after));
    }
    logged == Some(true) && Piece::ALL.iter().any(|&piece| rules.placements(after, piece).next().is_none())
}

/// A move that clears nothing need not be made as a spin. A chain is compared as far as it counts under the rules.
fn compare_attack(scene: &Scene, turn: &Turn, placement: Placement, name: &str, theirs: &Sent) -> Verdict {
    let (Turn { rules, columns, mut streak, .. }, Sent { spin, attack, combo, back_to_back }) =
        (*turn, theirs);
    if !rules.steers() {
        return Ok(());
    }
    let (lock, best) = (streak.lock(rules, columns, placement), Spin::best(rules, columns, placement));
    let spin = spin.filter(|&spin| spin != Spin::None || lock.lines > 0);
    scene.same(format_args!("the spin of {name}"), best, spin.unwrap_or(best))?;
    scene.same(format_args!("the attack of {name}"), lock.attack, attack.unwrap_or(lock.attack))?;
    scene.same(format_args!("the combo after {name}"), streak.combo, combo.unwrap_or(streak.combo))?;
    let [ours, theirs] = [streak.back_to_back, back_to_back.unwrap_or(streak.back_to_back)]
        .map(|chain| rules.table().attack.essence(Streak::new(0, chain)).back_to_back);
    scene.same(format_args!("the back-to-back after {name}"), ours, theirs)
}

impl Checker<'_> {
    /// Checks one move's results. The outer error is a malformed trace, and the inner one a difference.
    fn logged(&mut self, turn: &Turn, ranked: &[RankedMove], logged: &Logged) -> Result<Verdict> {
        let (rules, board, piece) = (turn.rules, turn.board, turn.queue()[0]);
        let name = logged.name(piece)?;
        ignore(&mut self.report.ignored, logged.unknown.keys());
        let scene = Scene { theirs: logged.after.as_deref().map(trimmed), ..scene(board) };
        self.report.placements += 1;
        let Some(ours) = ranked.iter().find(|ranked| logged.names(ranked.placement)) else {
            return Ok(Err(scene.fail(format!("{name} is not a legal move under {rules}"))));
        };
        let (features, scene) =
            (logged_features(logged, ours)?, Scene { ours: Some(ours.after.rows()), ..scene });
        let (tolerance, over) =
            (self.settings.options.tolerance.unwrap_or(TOLERANCE), is_over(rules, &ours.after, logged.over));
        let bare_value = ours.value - if self.is_java { java_bonus(ours.cleared) } else { 0.0 };
        let row = ours.placement.box_row(rules.height());
        let compare = || {
            scene.same(format_args!("the row of {name}"), row, logged.row.unwrap_or(row))?;
            scene.same(
                format_args!("lines cleared by {name}"),
                ours.cleared,
                logged.cleared.unwrap_or(ours.cleared),
            )?;
            scene.same(
                format_args!("the board after {name}"),
                ours.after.rows(),
                scene.theirs.unwrap_or(ours.after.rows()),
            )?;
            scene.same(format_args!("whether {name} ends the game"), over, logged.over.unwrap_or(over))?;
            compare_attack(&scene, turn, ours.placement, &name, &logged.sent)?;
            for (feature, ours, theirs) in features {
                scene.near(format_args!("{feature} after {name}"), ours, theirs, tolerance)?;
            }
            scene.near(
                format_args!("the value of {name}"),
                bare_value,
                logged.value.unwrap_or(bare_value),
                tolerance,
            )
        };
        Ok(compare())
    }

    fn position(&mut self, position: &Position) -> Result<Verdict> {
        let Position { rules, height, board, piece, best, combo, back_to_back, garbage_rows, moves } =
            position;
        let is_javas = best.is_some() || moves.iter().any(|logged| logged.cells.is_none());
        // Rows of garbage count under no other rules.
        let is_tetrios = garbage_rows.is_some()
            && self.settings.options.settings.game.rules.is_none()
            && !self.settings.rules.steers();
        let usual = if is_tetrios { Rules::TETRIO } else { self.settings.rules };
        let name = rules.as_deref().unwrap_or(if is_javas { "reference" } else { usual.name() });
        let rules = Rules::named(name, height.or((!is_javas).then_some(self.settings.rules.height())))?;
        let streak =
            Streak::new(*combo, back_to_back.unwrap_or(0)).with_garbage_rows(garbage_rows.unwrap_or(0));
        streak.check(board)?;
        let (columns, queue) = (Columns::of(board), [*piece]);
        let turn = Turn { streak, ..Turn::alone(rules, board, &columns, Supply::plain(&queue)) };
        let ranked = self.bot.rank_turn(&turn)?;
        for logged in moves {
            if let Err(difference) = self.logged(&turn, &ranked, logged)? {
                return Ok(Err(difference));
            }
        }
        if let Some(missing) =
            ranked.iter().find(|ranked| !moves.iter().any(|logged| logged.names(ranked.placement)))
        {
            let what = format!(
                "the trace lacks {piece} on {:?}, which is legal under {rules}",
                missing.placement.cells()
            );
            return Ok(Err(Scene { ours: Some(missing.after.rows()), ..scene(board) }.fail(what)));
        }
        let Some(best) = *best else { return Ok(Ok(())) };
        self.report.searches += 1;
        let ours = self.bot.best(rules, &Columns::of(board), Supply::plain(&[*piece]));
        Ok(scene(board).same(
            format_args!("the [rot, col] chosen for {piece}"),
            ours.map(|s| rot_col(s.placement)),
            best,
        ))
    }

    fn java_game(&mut self, logged: &JavaGame) -> Result<Verdict> {
        let model = self.settings.model.clone().map_or_else(|| Model::builtin(&logged.net), Ok);
        let mut bot = Bot::build(
            &model.at(format_args!("net (name its file with {})", Setting("model")))?,
            Lookahead::GREEDY,
            self.backend,
        );
        let pieces =
            if logged.pieces.is_empty() { Vec::new() } else { queue::parse(&logged.pieces).at("pieces")? };
        let seed = Seed(logged.seed.cast_unsigned());
        let mut game = Game::numbered(Rules::REFERENCE, &Randomizer::Java, seed, 0);
        let mut compare = || {
            for (number, (&theirs, ours)) in
                (1..).zip(pieces.iter().zip(Dealer::new(&Randomizer::Java, seed, 0)))
            {
                scene(&Board::default()).same(format_args!("piece {number}"), ours, theirs)?;
            }
            for (number, &theirs) in (1..).zip(&logged.moves) {
                let before = game.outcome().board;
                let ours = game.step(&mut bot, Limit::NONE).map(rot_col);
                self.report.placements += 1;
                self.report.searches += 1;
                let scene = Scene { ours: Some(game.outcome().board.rows()), ..scene(&before) };
                scene.same(format_args!("the [rot, col] of move {number}"), ours, Some(theirs))?;
            }
            let before = game.outcome().board;
            let limit = if logged.end == End::Cap { Limit::pieces(logged.placed) } else { Limit::NONE };
            game.step(&mut bot, limit);
            let (ours, theirs) = (game.outcome(), trimmed(&logged.last_board));
            let scene = Scene { ours: Some(ours.board.rows()), theirs: Some(theirs), ..scene(&before) };
            scene.same("the final board", ours.board.rows(), theirs)?;
            let totals = [ours.pieces, ours.lines, ours.score];
            scene.same("[placed, lines, score]", totals, [logged.placed, logged.lines, logged.score])?;
            scene.same("the end", ours.end, logged.end)
        };
        Ok(compare())
    }

    /// `None` for a line that only changes settings, or that follows a difference in its game.
    fn step(&mut self, step: &Step) -> Result<Option<Verdict>> {
        let rules = step.rules_after(self.rules)?;
        if rules != self.rules || step.starts_a_game(&self.game) {
            (self.rules, self.outcome, self.has_strayed, self.is_over) =
                (rules, Outcome::default(), false, false);
            self.game.clone_from(&step.game);
        }
        if let Some(board) = step.board {
            (self.outcome.board, self.has_strayed, self.is_over) = (board, false, false);
        }
        let (Some(piece), false) = (step.piece, self.has_strayed) else { return Ok(None) };

        let before = self.outcome.board;
        let (columns, queue) = (Columns::of(&before), [piece]);
        let turn = Turn {
            streak: self.outcome.streak,
            ..Turn::alone(rules, &before, &columns, Supply::plain(&queue))
        };
        let ranked = self.bot.rank_turn(&turn)?;
        let mut verdict = match ranked.first() {
            _ if step.logged.is_move() => self.logged(&turn, &ranked, &step.logged)?,
            None => Ok(()),
            Some(ours) => {
                let what = format!(
                    "the trace has no move for {piece}, which can rest on {:?}",
                    ours.placement.cells()
                );
                Err(Scene { ours: Some(ours.after.rows()), ..scene(&before) }.fail(what))
            }
        };
        let is_lost = self.is_over || step.board.is_none() && rules.is_topped_out(&Columns::of(&before));
        self.is_over |= step.logged.over == Some(true) || !step.logged.is_move();
        if is_lost && step.logged.is_move() {
            verdict =
                Err(scene(&before).fail("the game is already lost; a new one needs a new `game`".to_owned()));
        }
        if let Some(ours) = ranked.iter().find(|ranked| step.logged.names(ranked.placement)) {
            if rules.steers() {
                self.outcome.count_attack(rules, &columns, ours.placement);
            }
            self.outcome.place(ours.placement);
        }
        let Outcome { lines, score, board, .. } = self.outcome;
        let scene = Scene { ours: Some(board.rows()), ..scene(&before) };
        let verdict = verdict
            .and_then(|()| scene.same("the game's lines", lines, step.lines.unwrap_or(lines)))
            .and_then(|()| scene.same("the game's score", score, step.score.unwrap_or(score)));
        self.has_strayed = verdict.is_err();
        Ok(Some(verdict))
    }
}

/// Each logged feature's name, the engine's value, and the logged one.
fn logged_features(logged: &Logged, ours: &RankedMove) -> Result<Vec<(Feature, f64, f64)>> {
    let own = |feature, &theirs| (feature, ours.feature(feature), theirs);
    match &logged.features {
        None => Ok(Vec::new()),
        Some(Features::Named(named)) => {
            named.iter().map(|(name, theirs)| Ok(own(name.parse()?, theirs))).collect()
        }
        Some(Features::Listed(list)) if list.len() == 8 => {
            let counted = JAVA_INPUTS.into_iter().zip(JAVA_DIVISORS);
            Ok(counted
                .zip(list)
                .map(|((feature, by), &theirs)| (feature, ours.feature(feature) / by, theirs))
                .collect())
        }
        Some(Features::Listed(list)) => {
            ensure!(
                list.len() == 10,
                "a list of features holds the 10 classic or the 8 reference ones; name any others"
            );
            Ok(Feature::CLASSIC.into_iter().zip(list).map(|(feature, theirs)| own(feature, theirs)).collect())
        }
    }
}
