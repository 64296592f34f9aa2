//! `quadrop analyze`.

use std::fmt;
use std::path::PathBuf;

use quadrop_base::error::{Place, Result};
use quadrop_engine::RankedMove;
use quadrop_game::notation::queue;
use quadrop_game::{LockResult, Piece, Spin};
use quadrop_jobs::{Analysis, Analyzer, Rating};
use quadrop_model::Objective;

use super::Status;
use super::console::Console;
use super::flags::Flags;
use super::picture::{Picture, cell_list, in_rows, key_list, side_by_side};
use super::positions::open;

/// How many of the best placements are drawn.
const DRAWN: usize = 5;

/// Rank every legal placement on a board
///
/// Under classic and reference rules the search is exact, unless --beam is given or it would be too
/// large. --beam auto shows what `play` sees and chooses. A preview that the queue lacks is treated as unknown.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  printf '##....####\\n###..#####\\n' | quadrop analyze --queue OI\n  \
    quadrop analyze 'v115@RhB8DeG8BeE8JeAgH' --rules guideline --queue TI --rate '2,1 3,1 4,1 3,0'")]
#[command(mut_arg("beam", |arg| arg.help("How many boards each ply keeps [default: full where that is allowed, or else auto]")))]
#[command(mut_arg("randomizer", |arg| arg.help("How unknown pieces are drawn; with bag, the queue starts one [default: uniform]")))]
pub(super) struct Args {
    /// A drawn board, JSON Lines with `board` and `piece`, or fumen codes or URLs; - is standard input [default: -]
    #[arg(value_name = "FILE|FUMEN")]
    file: Option<PathBuf>,
    /// Print a line of JSON for each position
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    analyzer: Flags<Analyzer>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { file, json, analyzer: Flags(analyzer) } = self;
        let (name, mut items) = open(file.as_deref())?;
        let text = (file.is_some() || !items.is_empty().in_file(name)?).then_some(items);
        // A caught signal could not end a wait for standard input, but a bot must be ended.
        let control =
            if analyzer.settings.player.bot.is_some() { console.control() } else { console.warnings() };
        analyzer.run_each(name, text, &control, |analysis| {
            if json { console.print(analysis.to_json()) } else { console.print(Report(&analysis)) }
        })?;
        Ok(console.status())
    }
}

struct Report<'a>(&'a Analysis);

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Analysis { position, moves, routes, conditions, rated, .. } = self.0;
        let held = position.held.map_or(String::new(), |held| format!(", holding {held}"));
        let queue = queue::letters(&position.queue[..position.queue.len().min(14)]);
        writeln!(f, "{}\nQueue {queue}{held}", conditions.player_and_rules())?;
        if moves.is_empty() {
            return writeln!(f, "{}{} has no legal move", position.board, position.queue[0]);
        }
        let picture = |(rank, ranked): (usize, &RankedMove)| {
            Picture::of_move(format!("#{rank}"), &position.board, ranked.placement)
        };
        writeln!(f, "{}", side_by_side(&(1..).zip(moves).take(DRAWN).map(picture).collect::<Vec<_>>()))?;
        let attack = if self.0.attacks.is_empty() { "" } else { "attack  " };
        writeln!(f, "\nrank {:>12}  lines  {attack}{:<22} keys", "value", "piece and cells (x,y)")?;
        for (rank, (RankedMove { placement, value, cleared, .. }, route)) in
            (1..).zip(moves.iter().zip(routes))
        {
            let (cells, keys) = (cell_list(*placement), key_list(&route.keys));
            let spin =
                spin_name(placement.piece(), route.spin).map_or(String::new(), |name| format!(" ({name})"));
            let attack =
                self.0.attacks.get(rank - 1).map_or(String::new(), |(attack, _)| format!("{attack:>6}  "));
            writeln!(
                f,
                "{rank:>4} {:>12}  {cleared:>5}  {attack}{} {cells:<20} {keys}{spin}",
                if conditions.player.output.is_some() { figure(*value) } else { "-".to_owned() },
                placement.piece()
            )?;
        }
        if let Some(count) = self.0.compared {
            let rivals = if count > 1 {
                format!("among the first {count} moves, by these values")
            } else {
                "the first move".to_owned()
            };
            writeln!(f, "\nPlay chooses {rivals}. Each of the others was searched alone")?;
        }
        if let Some(Rating { rank, cost, .. }) = rated.and_then(|placement| self.0.rate(placement)) {
            writeln!(
                f,
                "\nThe rated move ranks {rank} of {}, and costs {} against the best",
                moves.len(),
                figure(cost)
            )?;
        }
        if conditions.player.objective() == Some(Objective::Attack) && !self.0.locks.is_empty() {
            writeln!(f, "\n{}", planned(self.0))?;
        }
        if let Some(Some(solution)) = &self.0.perfect_clear {
            let first = solution.steps[0].placement;
            let (piece, cells, moves) = (first.piece(), cell_list(first), solution.steps.len());
            writeln!(
                f,
                "\nThere is a perfect clear in {moves}, starting with {piece} on {cells}: {}",
                solution.fumen
            )?;
        }
        self.0.fumen().map_or(Ok(()), |code| writeln!(f, "\nRecommended line: {code}"))
    }
}

/// The line that an attacker plans, as a board for each move.
fn planned(Analysis { position, line, locks, .. }: &Analysis) -> String {
    let mut board = position.board;
    let before = |&placement| {
        let before = board;
        board.place(placement);
        before
    };
    let boards: Vec<_> = line.iter().map(before).collect();
    let picture = |(i, lock): (usize, &LockResult)| {
        let mut picture = Picture::of_move(format!("Move {}", i + 1), &boards[i], line[i]);
        let spin = ["", "mini ", "T-spin "][lock.spin as usize];
        let clear = ["", "single", "double", "triple", "tetris"][lock.lines as usize];
        let name = if lock.is_perfect_clear { "perfect clear".to_owned() } else { format!("{spin}{clear}") };
        let attack = if lock.attack > 0 { format!("attack {}", lock.attack) } else { String::new() };
        picture.captions.extend([name, attack]);
        picture
    };
    let attack: u32 = locks.iter().map(|lock| lock.attack).sum();
    format!(
        "The plan has {attack} attack in {} moves:\n{}",
        line.len(),
        in_rows(locks.iter().enumerate().map(picture))
    )
}

fn spin_name(piece: Piece, spin: Spin) -> Option<String> {
    (spin != Spin::None).then(|| format!("{}{piece}-spin", if spin == Spin::Mini { "mini " } else { "" }))
}

fn figure(value: f64) -> String {
    if value.abs() < 1e6 { format!("{value:.3}") } else { format!("{value:.3e}") }
}
