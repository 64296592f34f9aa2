//! Tetris as an [`Environment`], with a hard drop for each action.

use super::boards::{Reader, action_of, check_drops, push_board};
use super::pool::{Environment, Observations};
use crate::error::{Place, Result, Setting, ensure, invalid, quote};
use crate::eval::FeatureCounter;
use crate::formats::scene::{self, Scene, Tile};
use crate::game::{Dealer, MAX_PREVIEW, Pose, State, WIDTH};
use crate::simd::LANES;
use crate::{Feature, Outcome, Piece, Placement, Randomizer, Rules, Seed};

#[derive(Clone, Copy, Debug)]
enum Reward {
    Lines,
    Score,
    Survival,
}

/// Tetris, with a hard drop for each action.
///
/// ```
/// use quadrop::arrays::TetrisEnvironment;
/// use quadrop::{Feature, Rules};
///
/// let tetris = TetrisEnvironment::new(Rules::classic(10)?, "bag", "lines", 0, &[Feature::LINES_CLEARED], false)?;
/// assert_eq!(tetris.bounds(), [[0.0, 4.0]]);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TetrisEnvironment {
    rules: Rules,
    randomizer: Randomizer,
    reward: Reward,
    preview: usize,
    /// With no features, the board is observed.
    reader: Reader,
    counter: FeatureCounter,
    /// One game's counts for every action, and what turns each into a feature. Converting all at once is faster.
    counts: Vec<i16>,
    factors: Vec<f32>,
    is_drawn: bool,
}

/// One game of a [`TetrisEnvironment`], which a [`Pool`](super::Pool) keeps.
#[derive(Clone, Debug)]
pub struct TetrisGame {
    outcome: Outcome,
    state: State,
    dealer: Dealer,
    queue: [Piece; MAX_PREVIEW + 1],
    scene: Scene,
}

impl TetrisEnvironment {
    /// The colour of each piece, as red, green and blue.
    pub const COLOURS: [[u8; 3]; 7] = scene::PIECE_COLOURS;
    /// The colours between cells, and of an empty one.
    pub const BACKGROUND: [[u8; 3]; 2] = [scene::FRAME, scene::EMPTY];
    /// Rows of a picture above the board, which show the current piece.
    pub const SKY: usize = 3;

    /// The `randomizer` is `uniform`, `bag`, `java` or a mix, and the `reward` is `lines`, `score` or `survival`. With no
    /// `features`, the board is observed. Games keep their cells' colours only if they are drawn.
    pub fn new(
        rules: Rules,
        randomizer: &str,
        reward: &str,
        preview: usize,
        features: &[Feature],
        is_drawn: bool,
    ) -> Result<Self> {
        check_drops(rules)?;
        ensure!(preview <= MAX_PREVIEW, "preview must be from 0 to {MAX_PREVIEW}, not {preview}");
        let randomizer = randomizer.parse().at(Setting("randomizer"))?;
        let reward = match reward {
            "lines" => Reward::Lines,
            "score" => Reward::Score,
            "survival" => Reward::Survival,
            _ => return Err(invalid!("reward must be lines, score or survival, not {}", quote(reward))),
        };
        let reader = Reader::new(features);
        let (counter, factors) = (reader.counter(), reader.factors.repeat(Self::ACTIONS));
        Ok(Self {
            rules,
            randomizer,
            reward,
            preview,
            counter,
            counts: vec![0; factors.len()],
            factors,
            reader,
            is_drawn,
        })
    }

    /// The least and the greatest value of each feature.
    pub fn bounds(&self) -> Vec<[f32; 2]> {
        self.reader.bounds()
    }

    fn placement(&self, game: &TetrisGame, action: usize) -> Option<Placement> {
        let drop = Placement::checked(game.queue[0], action as u8 % 4, action as u8 / 4, 0)?;
        Some(Placement { y: self.rules.landing(&game.state.board, drop.shape(), drop.x())?, ..drop })
    }
}

fn deal(dealer: &mut Dealer) -> Piece {
    dealer.next().expect("random pieces never run out")
}

impl Environment for TetrisEnvironment {
    type Game = TetrisGame;
    const ACTIONS: usize = 4 * WIDTH;

    fn start(&self, seed: Seed, number: u64) -> TetrisGame {
        let mut dealer = Dealer::new(&self.randomizer, seed, number);
        let queue = std::array::from_fn(|_| deal(&mut dealer));
        TetrisGame {
            outcome: Outcome::default(),
            state: State::default(),
            dealer,
            queue,
            scene: Scene::default(),
        }
    }

    fn is_legal(&self, game: &TetrisGame, action: usize) -> bool {
        self.placement(game, action).is_some()
    }

    fn play(&self, game: &mut TetrisGame, action: usize) -> (f64, bool) {
        let (placement, score) =
            (self.placement(game, action).expect("the action is legal"), game.outcome.score);
        let lines = game.outcome.place(placement);
        game.state.apply(placement.piece, placement);
        if self.is_drawn {
            game.scene.lock(placement);
        }
        game.queue.copy_within(1.., 0);
        game.queue[MAX_PREVIEW] = deal(&mut game.dealer);
        let is_high = game.state.board.top() as usize + 4 > self.rules.height();
        let is_over = is_high
            && (self.rules.is_topped_out(&game.state.board)
                || !(0..Self::ACTIONS).any(|next| self.is_legal(game, next)));
        let reward = match self.reward {
            Reward::Lines => lines.into(),
            Reward::Score => (game.outcome.score - score) as f64,
            Reward::Survival => 1.0,
        };
        (reward, is_over)
    }

    fn observe(&mut self, game: &TetrisGame, is_over: bool, seen: &mut Observations) {
        let (width, Outcome { pieces, lines, score, board, .. }) =
            (self.reader.features.len(), &game.outcome);
        if width == 0 {
            push_board(board, self.rules.height(), &mut seen.cells);
        }
        seen.counts.extend([pieces, lines, score].map(|&count| count as i64));
        seen.counts.extend(game.queue[..=self.preview].iter().map(|&piece| piece as i64));
        let mut mask = [0; Self::ACTIONS];
        self.counts.fill(0);
        if !is_over {
            self.counter.placements(
                self.rules,
                &game.state.board,
                game.queue[0],
                &mut |placement, counted, lane| {
                    let action = action_of(placement);
                    mask[action] = 1;
                    for (count, &feature) in
                        self.counts[action * width..].iter_mut().zip(&self.reader.features)
                    {
                        *count = counted.count(feature, lane % LANES);
                    }
                },
            );
        }
        seen.features
            .extend(self.counts.iter().zip(&self.factors).map(|(&count, factor)| f32::from(count) * factor));
        seen.masks.extend(mask);
    }

    /// 0 is an empty cell, and the pieces count from 1.
    fn picture(&self, game: &TetrisGame) -> Vec<u8> {
        let (piece, height) = (game.queue[0], self.rules.height());
        let waiting =
            Pose::spawn(piece, height as i32 + 1).placement().expect("a piece appears between the walls");
        let scene = game.scene.clone().with(waiting, Tile::Of(piece));
        let code = |x, y| if let Tile::Of(piece) = scene.tile(x, y) { 1 + piece as u8 } else { 0 };
        (0..height + Self::SKY).rev().flat_map(|y| (0..WIDTH).map(move |x| code(x, y))).collect()
    }
}
