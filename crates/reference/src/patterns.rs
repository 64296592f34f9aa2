//! The pattern network's forward pass, cell by cell and from scratch, as docs/models.md states it.

use quadrop_model::{FixedLayer, PatternNet};

use super::Grid;

/// The network sees `ceiling` rows, above the `hidden_rows`. Full rows beneath them make up its ten.
pub(crate) fn log_risk(net: &PatternNet, board: &Grid, hidden_rows: usize, ceiling: usize) -> f64 {
    let mut rows = vec![[true; 10]; 10 - ceiling];
    rows.extend(&board.rows[hidden_rows..][..ceiling]);
    let mut sums = vec![0_i64; net.width];
    for pattern in patterns(&rows) {
        sums.iter_mut().zip(net.table()[pattern]).for_each(|(sum, term)| *sum += i64::from(term));
    }
    let first: Vec<i64> = sums.into_iter().map(|sum| sum.max(0)).collect();
    let second: Vec<i64> =
        dense(&net.hidden, &first).into_iter().map(|sum| (sum / 4096).clamp(0, 32_767)).collect();
    dense(&net.output, &second)[0] as f64 / (256.0 * 1024.0)
}

fn dense(layer: &FixedLayer, inputs: &[i64]) -> Vec<i64> {
    let unit = |(weights, &bias): (&Vec<i16>, &i32)| {
        i64::from(bias)
            + weights.iter().zip(inputs).map(|(&weight, input)| i64::from(weight) * input).sum::<i64>()
    };
    layer.weights.iter().zip(&layer.biases).map(unit).collect()
}

fn patterns(rows: &[[bool; 10]]) -> Vec<usize> {
    let height = |x: usize| (0..10).rev().find(|&y| rows[y][x]).map_or(0, |y| y + 1);
    let is_hole = |x: usize, y: usize| !rows[y][x] && y < height(x);
    let mut patterns = Vec::new();
    for x in 0..10 {
        let cells: usize = (0..10).filter(|&y| rows[y][x]).map(|y| 512 >> y).sum();
        patterns.push(1024 * x + cells);
    }
    for x in 0..8 {
        patterns.push(10_240 + 1331 * x + 121 * height(x) + 11 * height(x + 1) + height(x + 2));
    }
    for y in 0..10 {
        let filled = || (0..10).filter(|&x| rows[y][x]);
        let holes = (0..10).filter(|&x| is_hole(x, y)).count();
        let open = (0..10).filter(|&x| y >= height(x)).count();
        let cover = if filled().any(|x| y > 0 && is_hole(x, y - 1)) {
            4
        } else if filled().any(|x| (0..y).any(|below| is_hole(x, below))) {
            2
        } else {
            0
        };
        let kind = cover + holes.min(1);
        patterns.push(20_888 + 1024 * kind + filled().map(|x| 1 << x).sum::<usize>());
        patterns.push(27_032 + 264 * y + 44 * kind + 11 * holes.min(3) + open);
    }
    patterns
}
