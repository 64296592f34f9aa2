//! The attacking bot of the Tetris Bot Protocol. One thread reads, and another thinks until a message interrupts it.

use std::io::{BufRead, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use quadrop_base::Seed;
use quadrop_base::error::Result;
use quadrop_engine::attack::Attacker;
use quadrop_formats::tbp::{Request, Suggested};
use quadrop_game::versus::State;
use quadrop_game::{Bag, Piece, Placement, Pose, Rules, Spin, Turn, fill_hold};
use quadrop_run::Control;
use serde_json::{Value, json};

use super::TbpBot;
use super::tbp::{SUGGESTED, TbpGame, last_resorts};
use super::tbp_server::{Requests, ignore, say};

/// The longest that a `suggest` waits for the budget. Referees allow 500 ms.
const LONGEST_WAIT: Duration = Duration::from_millis(300);
/// The requests that are read ahead.
const BACKLOG: usize = 64;

/// Attacks as a Tetris Bot Protocol bot, until the front end quits or its input ends. A bad line gives a warning, and
/// the bot carries on.
///
/// It thinks whenever it waits. It answers `suggest` as soon as it has spent the attacker's budget on the position,
/// and within 300 ms in any case.
///
/// ```
/// use quadrop::versus::Attacker;
/// use quadrop::{Control, Rules, serve_attack_tbp};
///
/// let (input, mut output) = (r#"{"type": "rules"}"#.as_bytes(), Vec::new());
/// serve_attack_tbp(&Attacker::default(), Rules::GUIDELINE, input, &mut output, &Control::new())?;
/// assert!(output.ends_with(b"{\"type\":\"ready\"}\n"));
/// # Ok::<(), quadrop::Error>(())
/// ```
pub fn serve_attack_tbp(
    attacker: &Attacker,
    rules: Rules,
    input: impl BufRead,
    mut output: impl Write + Send,
    control: &Control,
) -> Result<()> {
    let mut thinker = Thinker { attacker: attacker.clone(), empty: State::new(rules, Seed(0))?, task: None };
    // The search takes one thread, but a count that makes no sense is still refused.
    control.install(|| Ok(()))?;
    say(&mut output, TbpBot::info())?;
    let (unread, (sender, receiver)) = (&AtomicUsize::new(0), sync_channel(BACKLOG));
    std::thread::scope(|scope| {
        let thinking = scope.spawn(move || thinker.serve(receiver, unread, output, control));
        let (mut requests, sender) = (Requests::new(input), sender);
        let read = loop {
            let request = requests.next(control);
            // The end of the input interrupts too.
            unread.fetch_add(1, Ordering::Relaxed);
            match request.map(|request| request.map(|request| sender.send(request).map_err(drop))) {
                Ok(Some(Ok(()))) => {}
                other => break other.map(drop),
            }
        };
        drop(sender);
        thinking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(read)
    })
}

struct Thinker {
    attacker: Attacker,
    /// An empty board under the rules.
    empty: State,
    task: Option<Task>,
}

/// A position, and how far its search has come.
struct Task {
    state: State,
    queue: Vec<Piece>,
    bag: Bag,
    start: Instant,
    /// The nodes of the next search, unless the widest is done.
    next: Option<u64>,
}

impl Task {
    fn turn(&self) -> Turn<'_> {
        self.state.turn_with(&self.queue, self.bag).expect("a task has a piece")
    }
}

impl Thinker {
    fn serve(
        &mut self,
        requests: Receiver<(u64, Request)>,
        unread: &AtomicUsize,
        mut output: impl Write,
        control: &Control,
    ) -> Result<()> {
        let is_interrupted = || unread.load(Ordering::Relaxed) > 0 || control.is_stopped();
        let mut game = None;
        for (line, request) in requests {
            unread.fetch_sub(1, Ordering::Relaxed);
            match request {
                Request::Rules => say(&mut output, json!({"type": "ready"}))?,
                Request::Suggest => {
                    say(&mut output, self.suggest(game.as_ref()))?;
                    // A `play` comes next, and more thought on this position would be wasted.
                    continue;
                }
                Request::Unknown => {}
                request => {
                    self.task = None;
                    TbpGame::follow(&mut game, request).unwrap_or_else(|error| ignore(control, line, error));
                }
            }
            if !is_interrupted() {
                self.think(game.as_ref(), false, &is_interrupted);
            }
        }
        Ok(())
    }

    /// Searches ever more widely, until it is interrupted, or `within_budget` has spent its nodes.
    fn think(&mut self, game: Option<&TbpGame>, within_budget: bool, is_interrupted: &dyn Fn() -> bool) {
        if self.task.is_none() {
            self.task = game.and_then(|game| self.begin(game));
        }
        let Some(task) = &mut self.task else { return };
        while let Some(nodes) = task.next
            && !(within_budget && self.attacker.is_spent(nodes))
            && !is_interrupted()
        {
            task.next = self.attacker.widen(&task.turn(), nodes, is_interrupted);
        }
    }

    fn begin(&mut self, game: &TbpGame) -> Option<Task> {
        let (mut queue, mut held) = (game.queue.clone(), game.state.held);
        if self.empty.turn(&queue)?.rules().has_hold() {
            fill_hold(&mut queue, &mut held);
        }
        let state = self.empty.with_board(game.state.board).with_held(held).with_streak(game.streak);
        let mut task = Task { state, queue, bag: game.bag, start: Instant::now(), next: None };
        task.next = self.attacker.glance(&task.turn());
        Some(task)
    }

    /// A front end waits for this reply, so there is one even with no game or no move.
    fn suggest(&mut self, game: Option<&TbpGame>) -> Value {
        let asked = Instant::now();
        let thought = self.task.as_ref().map_or(Duration::ZERO, |task| task.start.elapsed());
        let wait =
            self.attacker.time().map_or(LONGEST_WAIT, |time| time.saturating_sub(thought).min(LONGEST_WAIT));
        self.think(game, true, &|| asked.elapsed() >= wait);
        let Some(task) = &self.task else { return json!({"type": "suggestion", "moves": []}) };

        let (plan, turn) = (self.attacker.last_plan(), task.turn());
        let mut moves: Vec<_> =
            plan.moves.iter().take(SUGGESTED).map(|planned| suggested(&turn, planned.placement)).collect();
        if moves.is_empty() {
            moves = last_resorts(turn.rules, turn.board, turn.supply.hand());
        }
        let nps = (plan.nodes as f64 / task.start.elapsed().as_secs_f64().max(1e-9)).round();
        let attack: u32 = plan.line.iter().map(|planned| planned.lock.attack).sum();
        let extra = format!("{attack} attack in the next {} pieces", plan.line.len());
        let depth = plan.moves.first().map_or(0, |best| best.depth);
        let info = json!({"nodes": plan.nodes, "nps": nps, "depth": depth, "extra": extra});
        json!({"type": "suggestion", "moves": moves, "move_info": info})
    }
}

/// A referee wants a spin that some way of making the move has. One that clears nothing is not worth its keys.
fn suggested(turn: &Turn, placement: Placement) -> Suggested {
    let is_drop = turn.columns.landing(placement.shape(), placement.x()) == placement.y() as u32;
    let is_plain = is_drop && { *turn.columns }.place(placement).lines == 0 && turn.columns.top() < 17;
    let spin = if is_plain { Spin::None } else { Spin::best(turn.rules, turn.columns, placement) };
    Suggested { location: Pose::from(placement).into(), spin }
}
