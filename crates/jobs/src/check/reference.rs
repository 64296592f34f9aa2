//! The engine against the reference simulator, on positions drawn from a seed.

use std::iter;
use std::ops::Range;

use quadrop_base::error::{Result, ensure};
use quadrop_base::{Random, Seed};
use quadrop_engine::Player;
use quadrop_engine::eval::{FeatureCounter, FeatureCounts, ModelEvaluator, Scored, preference};
use quadrop_engine::search::{Beam, Bot, Lookahead};
use quadrop_game::{
    Bag, Board, Columns, Hand, MAX_HEIGHT, Piece, Placement, Randomizer, Rules, Supply, Turn,
};
use quadrop_model::{Feature, Model, Output};
use quadrop_reference::{self as reference, Grid, Judge, Measured, Move};
use quadrop_run::Control;
use quadrop_simd::Backend;
use rayon::prelude::*;

use super::auto::{caution_of, check_auto};
use super::{
    Check, CheckReport, Difference, Plain, Scene, TOLERANCE, Verdict, generate, plain, signed_cells,
};

/// How far a value may be from the reference's, for a network that runs in integers.
const QUANTISED_TOLERANCE: f64 = 0.1;

/// Positions for each thread between looks at the stop flag.
const ROUND: u64 = 2048;

/// Checks the engine against the naive reference simulator, on every back end. Rules, models and searches vary from
/// position to position, unless they are given.
///
/// ```
/// use quadrop::{CrossCheck, Model, Rules};
///
/// let report = CrossCheck::new().rules(Rules::classic(10)?).model(Model::builtin("dt20")?).positions(4).run()?;
/// assert!(report.first.is_none());
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CrossCheck {
    pub(super) options: Check,
    pub(super) rules: Option<Rules>,
    pub(super) model: Option<Model>,
    pub(super) lookahead: Option<Lookahead>,
}

/// One position to check.
#[derive(Clone, Debug)]
pub struct Case {
    pub rules: Rules,
    pub board: Board,
    /// At least as long as any preview.
    pub queue: [Piece; 8],
    pub held: Option<Piece>,
    pub randomizer: Randomizer,
    /// Whose values to check, if anyone's.
    pub player: Option<(Model, Lookahead)>,
}

impl CrossCheck {
    /// Ten thousand positions.
    pub fn new() -> Self {
        Self::default()
    }

    setters!(seed: Seed, positions: u64, position: u64, tolerance: f64, backend: Backend);

    /// Checks these rules alone.
    #[must_use]
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules: Some(rules), ..self }
    }

    /// Checks this model's values, on every position.
    #[must_use]
    pub fn model(self, model: Model) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Checks this expectimax, on every position. The naive search is slow.
    #[must_use]
    pub fn lookahead(self, lookahead: Lookahead) -> Self {
        Self { lookahead: Some(lookahead), ..self }
    }

    /// Checks every position.
    pub fn run(&self) -> Result<CheckReport> {
        self.run_with(&Control::new())
    }

    /// Checks until every position is done or a stop is requested.
    pub fn run_with(&self, control: &Control) -> Result<CheckReport> {
        self.options.validate(control)?;
        let numbers = self.options.numbers(10_000);
        let (first, count) = (numbers.start, numbers.end - numbers.start);
        ensure!(
            self.lookahead.and_then(Lookahead::simulations).is_none(),
            "the reference simulator has no MCTS to check against"
        );
        let round =
            self.lookahead.map_or(ROUND, |lookahead| (1e5 / lookahead.most_evaluations()).max(2.0) as u64);
        control.install(|| {
            let (mut report, round) = (CheckReport::default(), round * rayon::current_num_threads() as u64);
            while report.positions < count && !control.is_stopped() {
                let done = report.positions;
                report = report.merge(self.check(first + done..first + count.min(done + round)));
                control.progress(report.positions as f64 / count as f64, "");
            }
            Ok(report)
        })
    }

    /// Checks the positions with these numbers, on the current pool.
    #[doc(hidden)]
    pub fn check(&self, positions: Range<u64>) -> CheckReport {
        let builtins: Vec<Model> = Model::builtins().collect();
        let backends =
            self.options.settings.machine.backend.map_or_else(Backend::available, |only| vec![only]);
        let check = |mut report: CheckReport, number| {
            let verdict = self.case(number, &builtins).check(&backends, self.options.tolerance, &mut report);
            report.add(number, verdict);
            report
        };
        positions
            .into_par_iter()
            .fold(CheckReport::default, check)
            .reduce(CheckReport::default, CheckReport::merge)
    }

    fn case(&self, number: u64, builtins: &[Model]) -> Case {
        let random = &mut Random::new(self.options.settings.game.seed.unwrap_or_default(), number);
        let any_rules = match random.below(8) {
            0 | 1 => Rules::REFERENCE,
            2 => generate::guideline_rules(random),
            _ => Rules::classic(4 + random.below(MAX_HEIGHT - 3)).expect("the height is in range"),
        };
        let rules = self.rules.unwrap_or(any_rules);
        let (board, from_bag) = (
            generate::board(random, rules.lock_rows() + if rules.has_hidden_rows() { 2 } else { 0 }),
            random.below(4) == 0,
        );
        let mut bag = if from_bag { Bag::FULL } else { Bag::ENDLESS };
        let queue = std::array::from_fn(|_| {
            let piece = bag.draw(random);
            bag = bag.without(piece);
            piece
        });
        let held = rules.has_hold().then(|| Bag::ENDLESS.draw(random));
        let randomizer = match number % 5 {
            _ if from_bag => Randomizer::Bag,
            // The queue's own letters make a mix with repeats and gaps.
            1 => String::from_iter(queue.map(Piece::letter)).parse().expect("these are piece letters"),
            _ => Randomizer::Uniform,
        };
        let player = self.player(number, rules, builtins, random);
        // A random board is seldom calm, and the default search has most of its widths for those that are.
        let is_played =
            player.as_ref().is_some_and(|(model, lookahead)| caution_of(model, *lookahead).is_some())
                && random.below(4) > 0;
        let board = if is_played { generate::played_board(random, rules) } else { board };
        Case { rules, board, queue, held, randomizer, player }
    }

    /// The naive search is slow, so the deeper a search is, the fewer positions get it.
    fn player(
        &self,
        number: u64,
        rules: Rules,
        builtins: &[Model],
        random: &mut Random,
    ) -> Option<(Model, Lookahead)> {
        let narrow = Beam::new(&[1 + random.below(3), 1 + random.below(3)]).expect("the widths are in range");
        let (preview, chance, beam) = match number % 8192 {
            4001 if !rules.steers() => (1, 1, Beam::FULL),
            1001 if !rules.steers() => (0, 2, narrow),
            n if n % 512 == 77 && !rules.steers() || n % 4096 == 77 => (1, 1, Beam::AUTO),
            n if n % 1024 == 201 => (0, 1, Beam::FULL),
            n if n % 1024 == 41 => (1, 1, narrow),
            n if n % 1024 == 21 => (2, 0, narrow),
            n if n % 512 == 5 => (1, 0, Beam::FULL),
            n if n % 16 == 0 => (0, 0, Beam::FULL),
            _ if self.lookahead.is_some() || self.model.is_some() => (0, 0, Beam::FULL),
            _ => return None,
        };
        let lookahead =
            self.lookahead.unwrap_or(Lookahead::new(preview, chance, beam).expect("these are small"));
        let usual = self.model.as_ref().unwrap_or(&builtins[0]);
        if caution_of(usual, lookahead).is_some() {
            return Some((usual.clone(), lookahead));
        }
        // Rounding can change which boards a beam keeps, so beams are checked where nothing is rounded.
        if lookahead.beam() != Beam::FULL {
            return Some(match &self.model {
                Some(model) => (model.clone(), lookahead.with_beam(Beam::FULL).unwrap_or(Lookahead::GREEDY)),
                None => (generate::exact_model(random), lookahead),
            });
        }
        let any_model = builtins.get(random.below(builtins.len() + 2)).cloned();
        Some((self.model.clone().or(any_model).unwrap_or_else(|| generate::exact_model(random)), lookahead))
    }
}

impl Case {
    /// Counts what it checks in `report`, and stops at the first difference.
    pub fn check(&self, backends: &[Backend], tolerance: Option<f64>, report: &mut CheckReport) -> Verdict {
        let grid = Grid::from_masks(self.board.rows(), self.rules.capacity());
        // Half of all positions follow a clear.
        let legal =
            Self { rules: self.rules.after_clear(self.board.cell_count().is_multiple_of(2)), ..self.clone() };
        let (placements, moves) = legal.check_moves(&grid)?;
        report.placements += moves.len() as u64;
        iter::zip(&placements, &moves)
            .try_for_each(|(&placement, step)| legal.check_move(&grid, placement, step))?;
        let searched = Self { rules: self.rules.searched(), ..self.clone() };
        let moves =
            if searched.rules == legal.rules { (placements, moves) } else { searched.check_moves(&grid)? };
        searched.check_search(&grid, moves, backends, tolerance, report)
    }

    /// The legal moves by the engine and by the reference, if they are the same.
    fn check_moves(&self, grid: &Grid) -> Result<(Vec<Placement>, Vec<Move>), Box<Difference>> {
        let moves =
            reference::moves_with_hold(self.rules.plain(), grid, self.queue[0].plain(), self.held.plain());
        let placements: Vec<_> = self.rules.moves(Columns::of(&self.board), self.hand()).collect();
        self.same_moves(&placements, &moves, "the legal moves")?;
        let mut visited = Vec::new();
        self.rules.for_each_move(Columns::of(&self.board), self.hand(), |placement| visited.push(placement));
        self.same_moves(&visited, &moves, "the moves that a search visits").map(|()| (placements, moves))
    }

    fn check_search(
        &self,
        grid: &Grid,
        (placements, moves): (Vec<Placement>, Vec<Move>),
        backends: &[Backend],
        tolerance: Option<f64>,
        report: &mut CheckReport,
    ) -> Verdict {
        let measure = |step| {
            let measured = Measured::new(step);
            Feature::all().map(|feature| measured.feature(feature)).collect()
        };
        let features: Vec<Vec<f64>> = moves.iter().map(measure).collect();
        // The classic features on their own take another path.
        for count in [Feature::SLOTS, Feature::CLASSIC.len()] {
            backends
                .iter()
                .try_for_each(|&backend| self.check_features(backend, count, &moves, &features))?;
        }

        if !moves.iter().any(|step| step.over) {
            self.check_sieve(backends, &placements, &features)?;
        }
        let Some((model, lookahead)) = &self.player else { return Ok(()) };
        if caution_of(model, *lookahead).is_some() {
            let mut bots: Vec<_> =
                backends.iter().map(|&backend| Bot::build(model, *lookahead, backend)).collect();
            let columns = Columns::of(&self.board);
            let (twin, verdict) =
                check_auto(&mut bots, &Turn::alone(self.rules, &self.board, &columns, self.supply(1)));
            report.searches += twin.moves.len() as u64;
            return verdict;
        }
        let (judge, queue) = (Judge::new(model, self.rules.plain(), grid), self.queue.map(Piece::plain));
        let search = plain::search(self.rules, judge, *lookahead, &self.randomizer, self.held);
        let values: Vec<f64> = moves.iter().map(|step| search.value(step, &queue)).collect();
        let best = search.best_value(&moves, &values, &queue);
        report.searches += values.len() as u64;
        let is_quantised = model.network().is_some_and(|network| network.output == Output::LogRisk);
        let tolerance = tolerance.unwrap_or(if is_quantised { QUANTISED_TOLERANCE } else { TOLERANCE });
        backends.iter().try_for_each(|&backend| {
            let what = format!("{} ({lookahead}) on {backend}", model.name());
            self.check_values(
                Bot::build(model, *lookahead, backend),
                &what,
                &placements,
                &values,
                best,
                tolerance,
            )
        })
    }

    fn supply(&self, preview: usize) -> Supply<'_> {
        let queue = &self.queue[..=preview];
        Supply {
            queue,
            held: self.held,
            bag: queue.iter().fold(self.randomizer.first_bag(), |bag, &piece| bag.without(piece)),
        }
    }

    fn hand(&self) -> Hand {
        Hand { piece: self.queue[0], held: self.held }
    }

    fn scene(&self) -> Scene<'_> {
        Scene { before: self.board.rows(), ours: None, theirs: None, other: "reference" }
    }

    fn name(&self, cells: [[i32; 2]; 4]) -> impl std::fmt::Display {
        std::fmt::from_fn(move |f| write!(f, "{} on {cells:?} under {}", self.hand(), self.rules))
    }

    fn same_moves(&self, placements: &[Placement], moves: &[Move], what: impl std::fmt::Display) -> Verdict {
        (0..placements.len().max(moves.len())).try_for_each(|i| {
            let ours = placements.get(i).map(|&placement| (placement.rotation(), signed_cells(placement)));
            let theirs = moves.get(i).map(|step| (step.rotation, step.cells));
            self.scene().same(
                format_args!("{what} of {} under {}, number {i}", self.queue[0], self.rules),
                ours,
                theirs,
            )
        })
    }

    fn check_move(&self, grid: &Grid, placement: Placement, step: &Move) -> Verdict {
        let (mut after, mut columns, theirs) = (self.board, Columns::of(&self.board), step.after.masks());
        let (cleared, clear) = (after.place(placement), columns.place(placement));
        let scene = Scene { ours: Some(after.rows()), theirs: Some(&theirs), ..self.scene() };
        let name = self.name(step.cells);
        scene.same(format_args!("the board after {name}"), after.rows(), &theirs)?;
        scene.same(format_args!("the columns after {name}"), columns, Columns::of(&after))?;
        scene.same(
            format_args!("lines cleared by {name}"),
            [cleared, clear.lines],
            [step.full_rows.len() as u32; 2],
        )?;
        scene.same(
            format_args!("whether {name} ends the game"),
            self.rules.is_topped_out(&columns),
            step.over,
        )?;
        let keys = self.rules.keys(&self.board, placement).unwrap_or_default();
        let pressed =
            keys.plain().and_then(|keys| reference::press_keys(self.rules.plain(), grid, step.piece, &keys));
        scene.same(format_args!("where {keys:?} put {name}"), Some(step.cells), pressed)
    }

    /// Checks the first `count` features.
    fn check_features(
        &self,
        backend: Backend,
        count: usize,
        moves: &[Move],
        features: &[Vec<f64>],
    ) -> Verdict {
        let (mut placements, mut verdict) = (Vec::new(), Verdict::Ok(()));
        let mut visit = |placement, counts: &FeatureCounts, lane| {
            let mut known = features
                .get(placements.len())
                .into_iter()
                .flat_map(|features| Feature::all().zip(features).take(count));
            let differs =
                |&(feature, theirs): &(_, &f64)| (counts.value(feature, lane) - theirs).abs() > 1e-9;
            if let Some((feature, &theirs)) = known.find(differs).filter(|_| verdict.is_ok()) {
                let (step, mut after) = (&moves[placements.len()], self.board);
                after.place(placement);
                let masks = step.after.masks();
                let scene = Scene { ours: Some(after.rows()), theirs: Some(&masks), ..self.scene() };
                let what = format_args!("{feature} after {} on {backend}", self.name(step.cells));
                verdict = scene.same(what, counts.value(feature, lane), theirs);
            }
            placements.push(placement);
        };
        let mut counter = FeatureCounter::new(backend, Feature::all().take(count).collect());
        counter.placements(self.rules, &Columns::of(&self.board), self.hand(), &mut visit);
        self.same_moves(&placements, moves, format_args!("on {backend}, the legal moves")).and(verdict)
    }

    /// The sieve has features of its own, which show only in the move that it picks and its score.
    fn check_sieve(&self, backends: &[Backend], placements: &[Placement], features: &[Vec<f64>]) -> Verdict {
        let columns = Columns::of(&self.board);
        let weights = generate::sieve_weights(&mut Random::new(columns.seed(), self.queue[0] as u64));
        let scored = |(&placement, features): (_, &Vec<f64>)| Scored {
            placement,
            score: weights.iter().map(|(feature, weight)| weight * features[feature.index()]).sum(),
        };
        let theirs = placements.iter().zip(features).map(scored).max_by(preference);
        let model = Model::linear(weights.iter().copied()).expect("the weights are finite and distinct");
        backends.iter().try_for_each(|&backend| {
            let mut evaluator = ModelEvaluator::new(&model, backend);
            evaluator.start(self.rules, &columns);
            let best = evaluator.best(&columns, self.hand(), true).and_then(|best| best.scored());
            let ours = best.map(|best| Scored { score: evaluator.value(best.score), ..best });
            let what = format_args!("the best move of {} to {weights:?} on {backend}", self.hand());
            self.scene().same(what, ours, theirs)
        })
    }

    fn check_values(
        &self,
        mut bot: Bot,
        player: &str,
        placements: &[Placement],
        values: &[f64],
        best: Option<f64>,
        tolerance: f64,
    ) -> Verdict {
        let (scene, supply) = (self.scene(), self.supply(bot.preview()));
        let (queue, lookahead) = (supply.queue, self.player.as_ref().map_or(Lookahead::GREEDY, |p| p.1));
        let columns = Columns::of(&self.board);
        let turn = Turn::alone(self.rules, &self.board, &columns, supply);
        let ranked = bot.rank_as(lookahead, &turn).map_err(|e| scene.fail(e.to_string()))?;
        for (&placement, &theirs) in placements.iter().zip(values) {
            let ours =
                ranked.iter().find(|ranked| ranked.placement == placement).map_or(f64::NAN, |r| r.value);
            let name = self.name(signed_cells(placement));
            scene.close(
                format_args!("the value of {name} with the queue {queue:?} to {player}"),
                ours,
                theirs,
                tolerance,
            )?;
        }
        let choice = bot.best(self.rules, &columns, supply);
        let what = format_args!("the best value of {queue:?} under {} to {player}", self.rules);
        let (Some(choice), Some(best)) = (choice, best) else {
            return scene.same(what, choice.is_some(), best.is_some());
        };
        scene.close(what, bot.value(choice.score), best, tolerance)?;
        scene.same(
            format_args!("the move that {player} plays for {queue:?}"),
            bot.choose(&turn),
            Some(choice.placement),
        )?;
        // An exact search plays the move that it ranks first, ties included.
        let is_exact = lookahead.beam() == Beam::FULL;
        let [ours, first] = [choice.placement, ranked[0].placement].map(signed_cells);
        scene.require(
            !is_exact || ours == first,
            format_args!("the move of {player} for {queue:?}"),
            ours,
            first,
        )
    }
}
