//! A naive 2048, and the fast one against it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quadrop_base::{Random, Seed};
use quadrop_simd::Backend;

use super::model::Weights;
use super::ntuple::NTuple;
use super::q_network::{self, QNetwork};
use super::table::Sparse;
use super::{Board, Bot, Direction, FourChance, Model, Tuple, heuristic};

type Grid = [[u32; 4]; 4];

fn board_of(grid: Grid) -> Board {
    Board::from_tiles(grid).unwrap()
}

/// Moves each tile a cell at a time, nearest the wall first.
fn slide(mut grid: Grid, direction: Direction) -> (Grid, u32) {
    let cell = |line: usize, from_wall: usize| match direction {
        Direction::Up => (from_wall, line),
        Direction::Down => (3 - from_wall, line),
        Direction::Left => (line, from_wall),
        Direction::Right => (line, 3 - from_wall),
    };
    let (mut score, mut merged) = (0, [[false; 4]; 4]);
    for (line, start) in (0..4).flat_map(|line| (1..4).map(move |start| (line, start))) {
        for at in (1..=start).rev() {
            let ((y, x), (to_y, to_x)) = (cell(line, at), cell(line, at - 1));
            let (tile, ahead) = (grid[y][x], grid[to_y][to_x]);
            if ahead == 0 {
                (grid[to_y][to_x], grid[y][x]) = (tile, 0);
                continue;
            }
            if tile == ahead && tile < 32768 && !merged[to_y][to_x] {
                (grid[to_y][to_x], grid[y][x], merged[to_y][to_x]) = (2 * tile, 0, true);
                score += 2 * tile;
            }
            break;
        }
    }
    (grid, score)
}

fn images(grid: Grid) -> Vec<Grid> {
    let turn = |grid: &Grid| Some(std::array::from_fn(|y| std::array::from_fn(|x| grid[3 - x][y])));
    let mirrored = grid.map(|[a, b, c, d]| [d, c, b, a]);
    [grid, mirrored].into_iter().flat_map(|grid| std::iter::successors(Some(grid), turn).take(4)).collect()
}

/// The value of each legal move. `leaf` values an afterstate, and a point scored is worth `point`.
fn expectimax(grid: Grid, depth: u8, four: f64, point: f64, leaf: &dyn Fn(Grid) -> f64) -> [Option<f64>; 4] {
    let chance = |after: Grid| {
        let empty: Vec<_> = (0..16).filter(|cell| after[cell / 4][cell % 4] == 0).collect();
        let outcome = |cell: usize, tile| {
            let mut next = after;
            next[cell / 4][cell % 4] = tile;
            expectimax(next, depth - 1, four, point, leaf)
                .into_iter()
                .flatten()
                .reduce(f64::max)
                .unwrap_or(0.0)
        };
        empty.iter().map(|&cell| (1.0 - four) * outcome(cell, 2) + four * outcome(cell, 4)).sum::<f64>()
            / empty.len() as f64
    };
    Direction::ALL.map(|direction| {
        let (after, score) = slide(grid, direction);
        (after != grid)
            .then(|| point * f64::from(score) + if depth == 0 { leaf(after) } else { chance(after) })
    })
}

fn assert_slides_match(board: Board) {
    for (direction, ours) in Direction::ALL.into_iter().zip(board.slides()) {
        let theirs = Some(slide(board.tiles(), direction)).filter(|slid| slid.0 != board.tiles());
        assert_eq!(ours.map(|slide| (slide.after.tiles(), slide.score)), theirs, "{direction:?} on\n{board}");
    }
}

/// Every back end gives the same values, which are close to `theirs`.
fn assert_values_match(model: &Model, board: Board, depth: u8, four: f64, theirs: [Option<f64>; 4]) {
    let values = |backend| {
        Bot::new(model.clone())
            .four_chance(FourChance::new(four).unwrap())
            .backend(backend)
            .depth(depth.into())
            .unwrap()
            .values(board)
    };
    let ours = values(Backend::default());
    assert!(Backend::available().into_iter().all(|backend| values(backend) == ours));
    for (ours, theirs) in ours.into_iter().zip(theirs) {
        assert_eq!(ours.is_some(), theirs.is_some());
        let (ours, theirs) = (f64::from(ours.unwrap_or(0.0)), theirs.unwrap_or(0.0));
        assert!((ours - theirs).abs() < 1e-4 * theirs.abs().max(1.0), "{ours} and {theirs} on\n{board}");
    }
}

/// Tiles from a narrow range, so that many merge, with a third of the cells empty.
fn boards() -> impl Strategy<Value = Board> {
    (0..12_u64, prop::array::uniform16(0..6_u64)).prop_map(|(least, cells)| {
        Board(cells.into_iter().fold(0, |bits, cell| bits << 4 | if cell < 2 { 0 } else { least + cell - 1 }))
    })
}

#[test]
fn every_row_slides_like_the_naive_one_in_every_place_and_direction() {
    for row in 0..1_u64 << 16 {
        // Odd factors visit every row, so each place sees all of them.
        let board = Board(
            [1, 3, 0x9e37, 0xffff].into_iter().fold(0, |board, odd| board << 16 | (row * odd) & 0xffff),
        );
        assert_slides_match(board);
        assert_slides_match(board.transposed());
    }
}

#[test]
fn tiles_merge_once_from_the_wall_and_never_past_32768() {
    let left =
        |row| board_of([row, [0; 4], [0; 4], [0; 4]]).slides()[3].map(|s| (s.after.tiles()[0], s.score));
    assert_eq!(left([8, 8, 16, 0]), Some(([16, 16, 0, 0], 16)));
    assert_eq!(left([2, 2, 2, 0]), Some(([4, 2, 0, 0], 4)));
    assert_eq!(left([2, 2, 2, 2]), Some(([4, 4, 0, 0], 8)));
    assert_eq!(left([16384; 4]), Some(([32768, 32768, 0, 0], 65536)));
    assert_eq!(left([32768; 4]), None);
}

#[test]
fn new_tiles_pass_a_chi_squared_test() {
    let (board, mut random) = (Board(0x0120_3004_0056_f000), Random::new(Seed(0), 0));
    for four in [0.1, 0.75] {
        let (chance, mut counts) = (FourChance::new(four).unwrap(), [[0.0; 2]; 16]);
        for _ in 0..90_000 {
            let tile = (board.with_new_tile(chance, &mut random).0 - board.0).ilog2() as usize;
            counts[tile / 4][tile % 4] += 1.0;
        }
        let empty = counts.into_iter().zip(board.exponents()).filter(|cell| cell.1 == 0);
        let terms = empty.flat_map(|(seen, _)| seen.into_iter().zip([1e4 * (1.0 - four), 1e4 * four]));
        // The 99.9th percentile with 17 degrees of freedom.
        assert!(terms.map(|(seen, due): (f64, f64)| (seen - due).powi(2) / due).sum::<f64>() < 40.8);
        assert!((0..1000).all(|_| Board::start(chance, &mut random).empty_cells().count_ones() == 14));
    }
}

#[test]
fn the_default_chance_deals_as_one_draw_among_ten_tiles_a_cell_does() {
    let (mut ours, mut theirs) = (Random::new(Seed(0), 0), Random::new(Seed(0), 0));
    for empty in (1..=16).cycle().take(10_000) {
        let (board, draw) = (Board((u128::MAX << (4 * empty)) as u64), theirs.below(10 * empty));
        let tile = if draw % 10 == 0 { 2 } else { 1 };
        assert_eq!(
            board.with_new_tile(FourChance::default(), &mut ours).0,
            board.0 | tile << (4 * (draw / 10))
        );
    }
    assert_eq!(FourChance::default().odds(), [0.9, 0.1]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(Seed::for_tests().0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whole_boards_and_their_images_slide_alike(boards in prop::collection::vec(boards(), 50)) {
        for board in boards {
            assert_slides_match(board);
            prop_assert_eq!(board.to_string().parse::<Board>()?, board);
            for (symmetry, image) in board.images().into_iter().enumerate() {
                let seen = Direction::ALL.map(|direction| image.all_slides()[direction.in_image(symmetry) as usize].after);
                prop_assert_eq!(seen, board.all_slides().map(|slide| slide.after.images()[symmetry]));
            }
        }
    }

    #[test]
    fn the_heuristics_search_matches(board in boards(), depth in 0..3_u8, four in 0.0..=1.0) {
        let theirs = expectimax(board.tiles(), depth, four, 0.0, &|grid| heuristic::value(board_of(grid)).into());
        assert_values_match(&Model::builtin("heuristic")?, board, depth, four, theirs);
    }

    #[test]
    fn an_ntuple_files_values_and_search_match(board in boards(), depth in 0..2_u8, four in 0.0..=1.0, cells in prop::sample::subsequence((0..16).collect::<Vec<usize>>(), 1..=6)) {
        let index = |grid: Grid| cells.iter().rev().fold(0, |index, &cell| 16 * index + grid[cell / 4][cell % 4].max(1).ilog2());
        let (weight, used) = (|index: u32| (index * 37 % 101) as f32, std::cell::RefCell::new(Vec::new()));
        let leaf = |grid| images(grid).into_iter().map(index).inspect(|&i| used.borrow_mut().push(i)).map(|i| f64::from(weight(i))).sum();
        let theirs = expectimax(board.tiles(), depth, four, 1.0, &leaf);
        let (tuple, used): (Tuple, _) = (cells.iter().map(|cell| format!("{cell:x}")).collect::<String>().parse()?, used.into_inner());
        let (indices, values) = used.into_iter().map(|index| (tuple.shuffle(index), weight(index))).unzip();
        let tables = [Sparse { length: tuple.entries(), indices, values }];
        assert_values_match(&Model::unnamed(Weights::NTuple(NTuple::new(&[tuple], &tables)?)), board, depth, four, theirs);
        assert_values_match(&Model::from_bytes(&super::model::ntuple_file(&[tuple], &tables, "", Seed(0))?)?, board, depth, four, theirs);
    }

    #[test]
    fn the_sparse_forward_pass_matches_a_dense_one(board in boards(), seed: u64) {
        let (mut random, net) = (Random::new(Seed(seed), 0), q_network::shape());
        let parameters: Vec<_> = (0..net.parameter_count()).map(|_| 0.1 * random.normal() as f32).collect();
        let (layers, tiles) = (net.layers(&parameters), board.tiles());
        let one_hot = |&tile: &u32| (0..12).map(move |class| f64::from(tile.clamp(1, 2048) == 1 << class));
        let outputs = layers.iter().fold(tiles.as_flattened().iter().flat_map(one_hot).collect(), |inputs: Vec<f64>, layer| {
            let unit = |(row, bias): (&Vec<f64>, &f64)| bias + row.iter().zip(&inputs).map(|(w, x)| w * x.max(0.0)).sum::<f64>();
            layer.weights.iter().zip(&layer.biases).map(unit).collect()
        });
        let theirs = Direction::ALL.map(|direction| (slide(tiles, direction).0 != tiles).then(|| outputs[direction as usize]));
        assert_values_match(&Model::unnamed(Weights::Dqn(QNetwork::new(&layers, false)?)), board, 0, 0.1, theirs);
    }
}
