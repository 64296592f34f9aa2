//! Estimates and comparisons with no budget.

use std::sync::Mutex;

use quadrop::{Bot, Comparison, Control, Estimator, Model, Rules, Stop};

fn bot(name: &str) -> Bot {
    Bot::new(Model::builtin(name).unwrap())
}

#[test]
fn a_run_with_no_budget_ends_converged_and_its_steps_repeat_it() {
    let rules = Rules::classic(4).unwrap();
    let estimate = Estimator::new(rules).run(&bot("lee")).unwrap();
    assert_eq!(estimate.doubt, None);
    assert_eq!(Estimator::new(rules).steps(estimate.steps).run(&bot("lee")).unwrap().ci95, estimate.ci95);
    let report = Comparison::new(rules).run(&bot("lee"), &bot("dt10")).unwrap();
    assert_eq!((report.rank(0), &report.names[report.ranking[0]][..]), (Some(1), "dt10"));
    let again = Comparison::new(rules).steps(report.steps).run(&bot("lee"), &bot("dt10")).unwrap();
    assert_eq!(again.ratio, report.ratio);
}

#[test]
fn a_long_run_shows_the_time_left_says_so_early_and_gives_a_lower_bound_when_it_is_stopped() {
    let (stop, status, warning) = (Stop::default(), Mutex::new(String::new()), Mutex::new(None));
    let control = Control::new().threads(1).stop(stop.clone());
    let control = control.on_progress(|progress| *status.lock().unwrap() = progress.status.to_string());
    let control = control.on_warning(|message| {
        warning.lock().unwrap().get_or_insert(message.to_string());
        stop.request();
    });
    let estimator = Estimator::new(Rules::classic(20).unwrap()).copies(1000).replicas(64);
    let estimate = estimator.run_with(&bot("dt20"), &control).unwrap();
    assert!(estimate.mean_lines.is_nan() && estimate.ci95 == [estimate.lower_bound, f64::INFINITY]);
    assert!(status.lock().unwrap().ends_with(" left"));
    assert!(warning.lock().unwrap().as_ref().unwrap().contains("or more to converge"));
}
