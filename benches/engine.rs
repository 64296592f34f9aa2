//! The kernels and searches on every back end: `cargo bench --features internals`.

#![allow(missing_docs, reason = "criterion's macros define public functions")]

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use quadrop::{Backend, Beam, Board, Bot, Game, Limit, Lookahead, Model, Piece, Rules, Seed};

fn features(criterion: &mut Criterion) {
    let board = Board::from_rows(&[0b01_1111_1111, 0b01_1101_1111, 0b00_1111_0110, 0b00_0011_0000]).unwrap();
    for backend in Backend::available() {
        criterion.bench_function(&format!("features/{backend}"), |bencher| {
            bencher.iter(|| quadrop::internals::count_features(backend, black_box(&board), Piece::T));
        });
    }
}

fn games(criterion: &mut Criterion) {
    let exact = |chance| Lookahead::new(1, chance, Beam::FULL).unwrap();
    for (name, model, lookahead, pieces) in [
        ("greedy", "dellacherie", Lookahead::GREEDY, 10_000),
        ("two-piece", "dellacherie", exact(0), 500),
        ("exact", "dellacherie", exact(1), 10),
        ("float-network", "steady", Lookahead::GREEDY, 100),
        ("integer-network", "mlp", Lookahead::GREEDY, 1000),
        ("pattern-network", "patterns", Lookahead::GREEDY, 1000),
        ("default", "patterns", Lookahead::EXPECTIMAX, 1000),
    ] {
        let mut group = criterion.benchmark_group(name);
        for backend in Backend::available() {
            let mut bot = Bot::new(Model::builtin(model).unwrap()).lookahead(lookahead).backend(backend);
            let mut play = || Game::new(Rules::default(), Seed(0)).play(&mut bot, Limit::pieces(pieces));
            group.throughput(Throughput::Elements(play().pieces));
            group.bench_function(BenchmarkId::from_parameter(backend), |bencher| bencher.iter(&mut play));
        }
        group.finish();
    }
}

criterion_group!(benches, features, games);
criterion_main!(benches);
