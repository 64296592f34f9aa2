//! `quadrop train imitate`.

use std::path::PathBuf;

use super::player::{Defaults, ModelFlags, NetKind};
use super::session::SessionFlags;
use crate::cli::Status;
use crate::cli::console::{Console, note};
use crate::error::{Place, Result};
use crate::keywords::numbers::positive;
use crate::learn::{Imitate, Lessons};
use crate::model::{Model, Output};
use crate::run::{Budget, Setup};
use crate::text::{printable, shell_word};

/// Learn to play the moves of recordings, or of a teacher
///
/// The default is an MLP taught by `mlp`, for 120 seconds. A step learns from 128 moves. Agreement is
/// measured on held-out games.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop train imitate --teacher dt10 --net cnn --out cnn.safetensors\n  \
    quadrop train imitate --data monday.rec tuesday.rec --out me.safetensors"
)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    session: SessionFlags,
    /// Recordings or fumens to learn from. Recordings set the rules; a fumen is guideline unless --rules says otherwise
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "teacher")]
    data: Vec<PathBuf>,
    /// A model whose greedy moves to learn [default: mlp]
    #[arg(long, value_name = "NAME|FILE")]
    teacher: Option<String>,
    /// The learning rate at the start. It falls to zero [default: 0.005, or 0.1 for a linear model]
    #[arg(long, value_name = "X", value_parser = positive)]
    rate: Option<f64>,
    #[command(flatten)]
    model: ModelFlags,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let defaults = Defaults { net: NetKind::Mlp, mlp_inputs: "mlp", output: Output::Value };
        let teacher = self.teacher.as_deref().unwrap_or("mlp");
        self.session
            .refuse_to_overwrite(self.data.iter().cloned().chain(self.teacher.iter().map(Into::into)))?;
        let (student, command, lessons) = if self.data.is_empty() {
            let (student, command) = self.model.student("imitate", &self.session, defaults, None)?;
            let setup = Setup::greedy(Model::find(teacher).at("--teacher")?, student.rules, student.seed);
            (student, format!("{command} --teacher {}", shell_word(teacher)), Lessons::from_teacher(&setup))
        } else {
            let warn = &mut |warning: String| note(format_args!("warning: {}", printable(&warning)));
            let (lessons, rules) = Lessons::from_recordings(&self.data, self.model.fumen_rules()?, warn)?;
            let (student, command) = self.model.student("imitate", &self.session, defaults, Some(rules))?;
            let files: Vec<_> =
                self.data.iter().map(|path| shell_word(&path.display().to_string())).collect();
            (student, format!("{command} --data {}", files.join(" ")), lessons)
        };
        let rate = self.rate.unwrap_or(if student.is_linear() { 0.1 } else { 0.005 });
        let command = format!("{command} --rate {rate}");
        self.session.train(
            console,
            &self.model.machine,
            &Imitate { student, lessons, rate },
            command,
            Budget::Seconds(120.0),
        )
    }
}
