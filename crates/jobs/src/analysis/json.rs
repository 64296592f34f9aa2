//! An analysis as JSON. A position has about 2,000 numbers, so it is written straight to text.

use quadrop_engine::RankedMove;
use quadrop_engine::eval::JavaExact;
use quadrop_game::notation::queue;
use quadrop_game::{Columns, LockResult, Placement, Rules};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Analysis;

/// JSON in which every value is followed by a comma, until its object or list is closed.
struct Text(Vec<u8>);

impl Text {
    fn raw(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    fn value(&mut self, value: &impl Serialize) {
        serde_json::to_writer(&mut self.0, value).expect("these are plain data");
        self.0.push(b',');
    }

    fn name(&mut self, name: &str) {
        self.0.push(b'"');
        self.raw(name);
        self.raw("\":");
    }

    fn field(&mut self, name: &str, value: &impl Serialize) {
        self.name(name);
        self.value(value);
    }

    fn close(&mut self, bracket: u8) {
        self.0.pop_if(|last| *last == b',');
        self.0.extend_from_slice(&[bracket, b',']);
    }
}

impl Analysis {
    /// The line that `quadrop analyze --json` prints. It is far quicker than serialising.
    pub fn to_json(&self) -> String {
        let Self { position, conditions, .. } = self;
        let mut text = Text(Vec::with_capacity(2048 * (self.moves.len() + 1)));
        text.raw("{");
        text.field("board", &position.board);
        text.field("piece", &position.queue.first());
        text.field("queue", &queue::letters(&position.queue));
        text.field("held", &position.held);
        text.raw("\"moves\":[");
        (0..self.moves.len()).for_each(|number| self.write_move(number, &mut text));
        text.close(b']');
        text.field("fumen", &self.fumen());
        if !self.locks.is_empty() {
            text.field("line", &self.planned());
        }
        if let Some(solution) = &self.perfect_clear {
            text.field("perfect_clear", solution);
        }
        if let Some(rating) = self.rated.and_then(|placement| self.rate(placement)) {
            text.field("rated", &rating);
        }
        if let Some(count) = self.compared {
            text.field("compared", &count);
        }
        let Value::Object(settings) = conditions.to_json() else {
            unreachable!("the settings are an object")
        };
        settings.iter().for_each(|(name, value)| text.field(name, value));
        text.close(b'}');
        text.0.pop();
        String::from_utf8(text.0).expect("all of it came from strings")
    }

    fn write_move(&self, number: usize, text: &mut Text) {
        let (rules, ranked, route) = (self.conditions.deal.rules, &self.moves[number], &self.routes[number]);
        let RankedMove { placement, value, cleared, after, .. } = ranked;
        text.raw("{");
        text.field("piece", &placement.piece());
        text.field("cells", &placement.cells());
        text.field("rotation", &placement.rotation());
        text.field("cleared", cleared);
        text.field("after", after);
        text.field("value", &self.conditions.player.output.map(|_| value));
        text.raw("\"features\":{");
        ranked.write_features(&mut text.0);
        text.close(b'}');
        text.field("keys", &route.keys);
        if let Some((attack, streak)) = self.attacks.get(number) {
            text.field("spin", &route.spin);
            text.field("attack", attack);
            text.field("combo", &streak.combo);
            text.field("back_to_back", &streak.back_to_back);
        } else if rules == Rules::REFERENCE {
            let columns = Columns::of(after);
            text.field("rot", &placement.rotation());
            text.field("col", &placement.box_column());
            text.field("row", &placement.box_row(rules.height()));
            text.field("over", &rules.is_topped_out(&columns));
            text.field("reference_features", &JavaExact::inputs(&columns, rules.height() as u32));
        }
        text.close(b'}');
    }

    fn planned(&self) -> Vec<Value> {
        let mut after = self.position.board;
        let planned = |(&placement, lock): (&Placement, &LockResult)| {
            after.place(placement);
            let LockResult { lines, spin, attack, .. } = lock;
            let (piece, cells) = (placement.piece(), placement.cells());
            json!({"piece": piece, "cells": cells, "cleared": lines, "spin": spin, "attack": attack, "after": after})
        };
        self.line.iter().zip(&self.locks).map(planned).collect()
    }
}

impl Serialize for Analysis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<Value>(&self.to_json()).expect("it is JSON").serialize(serializer)
    }
}
