//! The attacking evaluator's weights as integers, so that every CPU adds them alike.

use std::ops::Index;

use quadrop_base::error::Result;
pub(super) use quadrop_model::AttackTerm as Term;
use quadrop_model::{Model, Objective};

/// The integer that a weight of 1 becomes.
pub(super) const UNIT: f64 = 512.0;
const TERMS: usize = Term::NAMES.len();

#[derive(Clone, Debug)]
pub(super) struct Scaled([i32; TERMS]);

impl Scaled {
    pub(super) fn of(model: &Model) -> Result<Self> {
        let weights = &model.terms_for(Objective::Attack)?.weights;
        Ok(Self(std::array::from_fn(|term| (weights[term] * UNIT).round() as i32)))
    }
}

impl Index<Term> for Scaled {
    type Output = i32;

    #[inline(always)]
    fn index(&self, term: Term) -> &i32 {
        &self.0[term as usize]
    }
}
