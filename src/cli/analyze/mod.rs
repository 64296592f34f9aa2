//! `quadrop analyze`.

mod report;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::report::Report;
use super::Status;
use super::console::Console;
use super::flags::PlayerFlags;
use crate::error::{Place, Result, ensure, invalid, quote};
use crate::files;
use crate::formats::positions::{self, Position};
use crate::formats::{fumen, queue};
use crate::game::{Bag, Columns, Piece, Placement, Randomizer, Supply, fill_hold};
use crate::run::Setup;
use crate::search::Beam;

const LIMIT_MB: u64 = 256;

/// Rank every legal placement on a board
///
/// Under classic and reference rules the search is exact, unless --beam is given or it would be too
/// large. A preview that the queue lacks is treated as unknown.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  printf '##....####\\n###..#####\\n' | quadrop analyze --queue OI\n  \
    quadrop analyze 'v115@RhB8DeG8BeE8JeAgH' --rules guideline --queue TI --rate '2,1 3,1 4,1 3,0'")]
#[command(mut_arg("beam", |arg| arg.help("How many boards each ply keeps [default: full where that is allowed, or else auto]")))]
#[command(mut_arg("randomizer", |arg| arg.help("How unknown pieces are drawn; with bag, the queue starts one [default: uniform]")))]
pub(super) struct Args {
    /// A drawn board, JSON Lines with `board` and `piece`, or a fumen code or URL; - is standard input [default: -]
    #[arg(value_name = "FILE|FUMEN")]
    file: Option<PathBuf>,
    /// The current piece and then the preview, such as TIO. It overrides the file's pieces
    #[arg(long, value_name = "PIECES")]
    queue: Option<String>,
    /// The held piece, under guideline rules
    #[arg(long, value_name = "PIECE")]
    hold: Option<char>,
    /// The page of a fumen [default: 1]
    #[arg(long, value_name = "N")]
    page: Option<usize>,
    /// Say how the move onto these four cells ranks, as 'x,y x,y x,y x,y'. Alone, it rates the move that a fumen shows
    #[arg(long, value_name = "CELLS", num_args = 0..=1, default_missing_value = "")]
    rate: Option<String>,
    /// Print a line of JSON for each position
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    player: PlayerFlags,
}

/// A position, with the player that will rank its moves.
struct Task {
    position: Position,
    setup: Setup,
    /// The pieces that the search uses, and what can follow them.
    queue: Vec<Piece>,
    held: Option<Piece>,
    bag: Bag,
    rated: Option<Placement>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let mut setup = self.player.setup()?;
        let queue = match (&self.queue, &setup.randomizer) {
            (Some(letters), _) => Some(queue::parse(letters).at("--queue")?),
            (None, Randomizer::Sequence(pieces)) => Some(pieces.to_vec()),
            (None, _) => None,
        };
        // A position does not say where its bag began.
        if !self.player.names_a_randomizer() {
            setup.randomizer = Randomizer::Uniform;
        }
        let (name, positions) = self.read(console)?;
        let task = |position: Position| match position.line {
            Some(line) => self.task(&setup, position, queue.as_deref()).on_line(line),
            None => self.task(&setup, position, queue.as_deref()),
        };
        let tasks: Vec<Task> = positions.into_iter().map(task).collect::<Result<_>>().in_file(name)?;
        self.player.machine.install(|| {
            for tasks in tasks.chunks(8 * rayon::current_num_threads()) {
                let reports: Vec<_> = tasks.par_iter().map(Report::new).collect::<Result<_>>()?;
                reports.iter().try_for_each(|report| {
                    if self.json { console.print_json(report.to_json()) } else { console.print(report) }
                })?;
            }
            Ok(Status::Done)
        })
    }

    fn read(&self, console: &Console) -> Result<(&Path, Vec<Position>)> {
        let code = self.file.as_deref().filter(|path| !path.exists()).and_then(Path::to_str);
        let (name, bytes) = match (self.file.as_deref(), code.filter(|code| fumen::recognises(code))) {
            (_, Some(code)) => (Path::new("the fumen"), code.into()),
            (None, _) if console.input().is_some() => {
                (Path::new("the board"), console.input().unwrap_or_default().into())
            }
            (None, _) if std::io::stdin().is_terminal() => (Path::new("an empty board"), Vec::new()),
            (path, _) => files::read_or_stdin(path.unwrap_or(Path::new("-")), LIMIT_MB)?,
        };
        if self.file.is_none() && bytes.is_empty() {
            return Ok((name, vec![Position::default()]));
        }
        Ok((name, positions::parse(&bytes, self.page).in_file(name)?))
    }

    fn task(&self, setup: &Setup, mut position: Position, queue: Option<&[Piece]>) -> Result<Task> {
        position.queue = queue.map_or(position.queue, <[Piece]>::to_vec);
        ensure!(
            !position.queue.is_empty(),
            "there is no piece to place; name it with --queue, such as --queue TI"
        );
        if let (Some(own), Some(flag)) = (position.height, self.player.board.height) {
            ensure!(own == flag, "this position has height {own}, and --height is {flag}");
        }
        let rules = self.player.board.rules(setup.rules.name(), position.height)?;
        rules.check_board(&position.board)?;
        ensure!(
            self.hold.is_none() || rules.has_hold(),
            "--hold is for --rules guideline, without --no-hold"
        );
        let held = self.hold.map(Piece::try_from).transpose().at("--hold")?.or(position.held);
        position.held = held.filter(|_| rules.has_hold());

        let (mut queue, mut held) = (position.queue.clone(), position.held);
        let bag = queue.iter().fold(setup.randomizer.first_bag(), |bag, &piece| bag.without(piece));
        if rules.has_hold() {
            fill_hold(&mut queue, &mut held);
        }
        let mut lookahead = setup.lookahead.for_queue(queue.len())?.check_for(rules)?;
        if self.player.beam.is_none() && !rules.steers() {
            lookahead = lookahead.with_beam(Beam::FULL).unwrap_or(lookahead);
        }
        let Supply { queue, bag, .. } = Supply { queue: &queue, held, bag }.with_preview(lookahead.preview());
        let setup = Setup { rules, lookahead, ..setup.clone() };
        let mut task = Task { position, setup, queue: queue.to_vec(), held, bag, rated: None };
        task.rated = self.rate.as_deref().map(|cells| task.find(cells)).transpose().at("--rate")?;
        Ok(task)
    }
}

impl Task {
    fn supply(&self) -> Supply<'_> {
        Supply { queue: &self.queue, held: self.held, bag: self.bag }
    }

    /// The legal move onto some cells, or the one that a fumen shows.
    fn find(&self, text: &str) -> Result<Placement> {
        let words = text.split(|c: char| !c.is_ascii_digit() && c != '-').filter(|word| !word.is_empty());
        let numbers: Vec<usize> = words.map(str::parse).collect::<Result<_, _>>().unwrap_or_default();
        let cells = match (numbers.as_chunks(), self.position.shown) {
            (_, Some(shown)) if text.is_empty() => shown.cells(),
            _ if text.is_empty() => {
                return Err(invalid!("this position shows no move, as a fumen can; give four cells"));
            }
            ((&[a, b, c, d], []), _) => [a, b, c, d],
            _ => return Err(invalid!("{} is not four cells; write them as '0,0 1,0 2,0 1,1'", quote(text))),
        };
        let (rules, hand) = (self.setup.rules, self.supply().hand());
        let mut moves = rules.moves(Columns::of(&self.position.board), hand);
        (moves.find(|placement| placement.cells().iter().all(|cell| cells.contains(cell))))
            .ok_or_else(|| invalid!("{hand} cannot come to rest on {cells:?} under {rules}"))
    }
}
