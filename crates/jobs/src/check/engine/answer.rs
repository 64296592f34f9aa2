//! What an engine answers, and how that differs from the right answer.

use std::collections::{BTreeMap, BTreeSet};

use quadrop_base::error::{Result, ensure, invalid};
use quadrop_base::text;
use quadrop_formats::trace::{Cells, Features};
use quadrop_game::{Rules, Spin};
use quadrop_model::{Feature, JAVA_DIVISORS, JAVA_INPUTS};
use quadrop_reference::{Measured, Move};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::question::{Question, trimmed};
use crate::check::ignore;

const SENT_KEYS: [&str; 8] =
    ["rules", "height", "board", "piece", "tucks", "combo", "back_to_back", "garbage_rows"];

/// A move and its results, from either side.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    /// Sorted.
    pub cells: Cells,
    pub cleared: Option<u32>,
    pub after: Option<Vec<u16>>,
    pub over: Option<bool>,
    pub spin: Option<Spin>,
    pub attack: Option<u32>,
    pub features: Vec<(Feature, f64)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Answer {
    pub moves: Vec<Claim>,
    /// Keys and features that mean nothing here.
    pub ignored: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Written {
    moves: Vec<WrittenMove>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "a move: an object with `cells`")]
struct WrittenMove {
    cells: Cells,
    cleared: Option<u32>,
    after: Option<Vec<u16>>,
    over: Option<bool>,
    features: Option<Features>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// The first thing that is wrong with an answer. A side has no claim if it lacks the move.
#[derive(Clone, Debug)]
pub(super) struct Mismatch {
    pub what: String,
    pub ours: Option<Claim>,
    pub theirs: Option<Claim>,
}

/// Keys are read in any letter case, as in a trace.
fn lower_keys(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(lower_keys).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (key.to_lowercase(), lower_keys(value))).collect()
        }
        other => other,
    }
}

/// Removes a key whose value is a `T`. An engine may mean something else by the name, and the key then stays unknown.
fn take<T: DeserializeOwned>(fields: &mut Map<String, Value>, key: &str) -> Option<T> {
    let value = serde_json::from_str(&fields.get(key)?.to_string().to_lowercase()).ok()?;
    fields.remove(key).and(value)
}

impl Answer {
    pub(super) fn parse(line: &str, rules: Rules) -> Result<Self> {
        let mut value =
            lower_keys(serde_json::from_str(line).map_err(|_| invalid!("it is not one line of JSON"))?);
        ensure!(value.get("moves").is_some(), "it is not an object with `moves`");
        text::tidy_whole_numbers(&mut value);
        let Written { moves, unknown } =
            serde_json::from_value(value).map_err(|error| text::json_cause(&error))?;
        let mut answer = Self::default();
        // An engine may answer by adding to the line that it was sent.
        ignore(&mut answer.ignored, unknown.keys().filter(|key| !SENT_KEYS.contains(&key.as_str())));
        for WrittenMove { mut cells, cleared, after, over, features, mut unknown } in moves {
            cells.sort_unstable();
            let (spin, attack) = match rules.steers() {
                true => (take(&mut unknown, "spin"), take(&mut unknown, "attack")),
                false => (None, None),
            };
            ignore(&mut answer.ignored, unknown.keys());
            let features = features.map_or(Ok(Vec::new()), |features| answer.known(features))?;
            answer.moves.push(Claim {
                cells,
                cleared,
                after: after.map(trimmed),
                over,
                spin,
                attack,
                features,
            });
        }
        // An engine may list each way onto the same cells. The best one counts.
        let mut best = BTreeMap::<Cells, (Option<Spin>, Option<u32>)>::new();
        for claim in &answer.moves {
            let best = best.entry(claim.cells).or_default();
            *best = (best.0.max(claim.spin), best.1.max(claim.attack));
        }
        answer.moves.iter_mut().for_each(|claim| (claim.spin, claim.attack) = best[&claim.cells]);
        Ok(answer)
    }

    fn known(&mut self, features: Features) -> Result<Vec<(Feature, f64)>> {
        match features {
            Features::Named(named) => {
                let known = |(name, value): (&String, &f64)| {
                    Some((name.parse().map_err(|_| ignore(&mut self.ignored, [name])).ok()?, *value))
                };
                Ok(named.iter().filter_map(known).collect())
            }
            Features::Listed(list) if list.len() == JAVA_INPUTS.len() => {
                let unscaled = list.into_iter().zip(JAVA_DIVISORS).map(|(value, by)| value * by);
                Ok(JAVA_INPUTS.into_iter().zip(unscaled).collect())
            }
            Features::Listed(list) => {
                let count = list.len();
                ensure!(
                    count == 10,
                    "these {count} features need names; a list is the 10 classic or the 8 reference ones"
                );
                Ok(Feature::CLASSIC.into_iter().zip(list).collect())
            }
        }
    }

    /// The fields and the features that it gives.
    pub(super) fn fields(&self) -> BTreeSet<&'static str> {
        let of_move = |claim: &Claim| {
            let given = [
                ("cleared", claim.cleared.is_some()),
                ("after", claim.after.is_some()),
                ("over", claim.over.is_some()),
                ("spin", claim.spin.is_some()),
                ("attack", claim.attack.is_some()),
            ];
            let features: Vec<_> = claim.features.iter().map(|feature| feature.0.name()).collect();
            given.into_iter().filter(|field| field.1).map(|field| field.0).chain(features)
        };
        self.moves.iter().flat_map(of_move).chain(["cells"]).collect()
    }

    /// The right answer to a question, with the features that this one has.
    pub(super) fn model_answer(&self, question: &Question) -> Vec<Claim> {
        let features = self.features();
        question
            .moves()
            .iter()
            .map(|step| self.with_attack(Claim::of(step, &features), question, step))
            .collect()
    }

    /// Adds the right spin and attack to a claim, if this answer has either.
    pub(super) fn with_attack(&self, claim: Claim, question: &Question, step: &Move) -> Claim {
        let is_wanted = self.moves.iter().any(|claim| claim.spin.is_some() || claim.attack.is_some());
        let (spin, attack) =
            (is_wanted && question.rules.steers()).then(|| question.spin_and_attack(step)).unzip();
        Claim { spin, attack, ..claim }
    }

    pub(super) fn features(&self) -> Vec<Feature> {
        let all = self.moves.iter().flat_map(|claim| &claim.features);
        all.map(|feature| feature.0).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub(super) fn repeats_a_move(&self) -> bool {
        self.moves.iter().map(|claim| claim.cells).collect::<BTreeSet<_>>().len() < self.moves.len()
    }

    /// Compares the moves, then their clears, spins and attack, then their features: a fault in each would spoil the next.
    pub(super) fn mismatch(&self, right: &[Claim], tolerance: f64) -> Option<Mismatch> {
        let find = |claims: &[Claim], cells| claims.iter().position(|claim| claim.cells == cells);
        let lacking = || right.iter().filter(|ours| find(&self.moves, ours.cells).is_none());
        let mut pairs = Vec::new();
        for theirs in &self.moves {
            let Some(ours) = find(right, theirs.cells) else {
                // A piece that stops in the wrong row is best shown beside the right one.
                let outline =
                    |claim: &Claim| claim.cells.map(|[x, y]| [x, y.wrapping_sub(claim.cells[0][1])]);
                let ours = lacking().find(|ours| outline(ours) == outline(theirs)).cloned();
                let instead =
                    ours.as_ref().map_or(String::new(), |ours| format!(", and lacks {:?}", ours.cells));
                let what =
                    format!("your engine has a move on {:?}, which is not legal{instead}", theirs.cells);
                return Some(Mismatch { what, ours, theirs: Some(theirs.clone()) });
            };
            pairs.push((&right[ours], theirs));
        }
        if let Some(ours) = lacking().next() {
            let what = format!("your engine lacks the move on {:?}, which is legal", ours.cells);
            return Some(Mismatch { what, ours: Some(ours.clone()), theirs: None });
        }
        let first = |differs: &dyn Fn(&Claim, &Claim) -> Option<String>| {
            pairs.iter().find_map(|&(ours, theirs)| {
                let what =
                    differs(ours, theirs).map(|what| format!("for the move on {:?}, {what}", ours.cells))?;
                Some(Mismatch { what, ours: Some(ours.clone()), theirs: Some(theirs.clone()) })
            })
        };
        first(&Claim::other_clear)
            .or_else(|| first(&Claim::other_attack))
            .or_else(|| first(&|ours, theirs| ours.other_feature(theirs, tolerance)))
    }
}

fn both(name: &str, ours: impl std::fmt::Display, theirs: impl std::fmt::Display) -> String {
    format!("`{name}` is {ours} in quadrop and {theirs} in your engine")
}

/// Says how a field differs, if both sides have it.
fn other<T: PartialEq + Serialize>(name: &str, ours: &Option<T>, theirs: &Option<T>) -> Option<String> {
    let (ours, theirs) = ours.as_ref().zip(theirs.as_ref()).filter(|(ours, theirs)| ours != theirs)?;
    Some(both(name, json!(ours), json!(theirs)))
}

impl Claim {
    pub(super) fn of(step: &Move, features: &[Feature]) -> Self {
        let measured = Measured::new(step);
        Self {
            cells: step.cells,
            cleared: Some(step.full_rows.len() as u32),
            after: Some(step.after.masks()),
            over: Some(step.over),
            spin: None,
            attack: None,
            features: features.iter().map(|&feature| (feature, measured.feature(feature))).collect(),
        }
    }

    fn other_clear(&self, theirs: &Self) -> Option<String> {
        other("cleared", &self.cleared, &theirs.cleared)
            .or_else(|| other("after", &self.after, &theirs.after))
            .or_else(|| other("over", &self.over, &theirs.over))
    }

    fn other_attack(&self, theirs: &Self) -> Option<String> {
        // Programs differ on whether a spin that clears nothing is one.
        let spin = theirs.spin.filter(|&spin| spin != Spin::None || self.cleared != Some(0));
        other("spin", &self.spin, &spin).or_else(|| other("attack", &self.attack, &theirs.attack))
    }

    fn other_feature(&self, theirs: &Self, tolerance: f64) -> Option<String> {
        self.features.iter().find_map(|&(feature, ours)| {
            let differs = |other: &&(Feature, f64)| other.0 == feature && (other.1 - ours).abs() > tolerance;
            theirs.features.iter().find(differs).map(|other| both(feature.name(), ours, other.1))
        })
    }

    /// The move as an engine would write it.
    pub(super) fn to_json(&self) -> Value {
        let features: Map<_, _> =
            self.features.iter().map(|(name, value)| (name.to_string(), json!(value))).collect();
        let mut fields = json!({
            "cells": self.cells,
            "cleared": self.cleared,
            "after": self.after,
            "over": self.over,
            "spin": self.spin,
            "attack": self.attack,
            "features": (!features.is_empty()).then_some(features),
        });
        fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        text::tidy_whole_numbers(&mut fields);
        fields
    }
}
