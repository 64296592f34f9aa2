//! How often the intervals and bounds of real players hold, against the mean of many whole games.

use quadrop::{Batch, Bot, Comparison, Estimator, Limit, Model, Rules, Seed};

const SEEDS: u64 = 40;
/// Of that many 95% intervals, fewer than this cover one time in 300.
const ENOUGH: usize = 34;

fn bot(name: &str) -> Bot {
    Bot::new(Model::builtin(name).unwrap())
}

fn truth(rules: Rules, name: &str) -> f64 {
    Batch::new(rules).seed(Seed(999)).games(8000).run(&bot(name)).unwrap().summary.mean_lines
}

/// How many seeds give an interval that holds the truth, and how many give one with an upper end.
fn tally(truth: f64, interval: impl Fn(Seed) -> [f64; 2]) -> (usize, usize) {
    let intervals = Vec::from_iter((0..SEEDS).map(Seed).map(interval));
    let covered = intervals.iter().filter(|[low, high]| (*low..=*high).contains(&truth)).count();
    (covered, intervals.iter().filter(|[_, high]| high.is_finite()).count())
}

#[test]
fn capped_games_cover_the_mean_of_whole_ones_or_give_a_true_bound() {
    let rules = Rules::classic(7).unwrap();
    let truth = truth(rules, "lee");
    for (cap, means) in [(20, 0..=0), (60, 0..=0), (100, 38..=40), (200, 38..=40)] {
        let batch = Batch::new(rules).games(200).limit(Limit::pieces(cap));
        let (covered, given) =
            tally(truth, |seed| batch.clone().seed(seed).run(&bot("lee")).unwrap().summary.ci95);
        assert!(
            covered >= ENOUGH && means.contains(&given),
            "a cap of {cap}: {covered} covered, {given} given"
        );
    }
}

#[test]
fn an_estimate_covers_the_mean_of_whole_games_or_gives_a_true_bound() {
    let rules = Rules::classic(5).unwrap();
    let truth = truth(rules, "dt10");
    for (steps, replicas, means) in [(6, 100, 0..=0), (50, 16, 20..=40), (120, 8, 36..=40)] {
        let estimator = Estimator::new(rules).copies(3).replicas(replicas).steps(steps);
        let (covered, given) =
            tally(truth, |seed| estimator.clone().seed(seed).run(&bot("dt10")).unwrap().ci95);
        assert!(
            covered >= ENOUGH && means.contains(&given),
            "{steps} steps: {covered} covered, {given} given"
        );
    }
}

#[test]
fn a_comparison_covers_the_ratio_of_whole_games() {
    let rules = Rules::classic(5).unwrap();
    let ratio =
        |seed| Comparison::new(rules).seed(seed).steps(2).run(&bot("dt10"), &bot("lee")).unwrap().ratio;
    let (covered, _) = tally(truth(rules, "dt10") / truth(rules, "lee"), |seed| ratio(seed).unwrap().1);
    assert!(covered >= ENOUGH, "{covered}");
}
