//! A training run, from random weights to a model that plays: `cargo run --release --example 5_train`.

use quadrop::learn::{CrossEntropy, Td, Trainer};
use quadrop::{Bot, Control, Estimator, Model, Rules, Seed};

fn main() -> quadrop::Result<()> {
    let rules = Rules::classic(8)?;
    let trainers = [
        Trainer::new(CrossEntropy::new().population(50)).features("classic"),
        Trainer::new(Td::new().gamma(0.95)).features("mlp").layers([32, 16]),
    ];
    let mut models = vec![Model::builtin("dellacherie")?];
    for trainer in trainers {
        // `.out("mine.safetensors")` would write the model, and `.checkpoint("mine.ckpt")` let the run resume.
        let trainer = trainer.rules(rules).seed(Seed(1)).seconds(10.0);
        let report = trainer.run_with_stages(&Control::new(), |stage| println!("{stage}"))?;
        println!("Repeat with: {} --out FILE\n", report.command);
        models.push(report.model()?);
    }
    for model in models {
        let estimate = Estimator::new(rules).seconds(2.0).run(&Bot::new(model.clone()))?;
        println!("{}: {:.0} lines", model.name(), estimate.mean_lines);
    }
    Ok(())
}
