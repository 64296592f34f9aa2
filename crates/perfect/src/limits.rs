//! The bounds on a search's work and memory.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// The nodes between two calls of [`Limits::give_up`], which take under a millisecond.
const ASK_EVERY: u64 = 4096;

/// When a search gives up, and what it may assume. By default it never gives up.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// The most nodes, which are fields that it looks at. For one queue, the count depends on the question alone.
    pub nodes: u64,
    /// It is asked every few thousand nodes.
    pub give_up: &'a dyn Fn() -> bool,
    /// Whether the held piece may be played last of all, when the queue has run out. In a game, a piece that is not yet
    /// known then goes to the hold. It is true by default, and always for patterns.
    pub empties_hold: bool,
}

impl Default for Limits<'_> {
    fn default() -> Self {
        Self { nodes: u64::MAX, give_up: &|| false, empties_hold: true }
    }
}

/// A search reached one of its [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GaveUp;

pub(crate) struct Budget<'a> {
    limits: Limits<'a>,
    pub spent: u64,
    next_check: u64,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(limits: &Limits<'a>) -> Self {
        Self { limits: *limits, spent: 0, next_check: limits.nodes.min(ASK_EVERY) }
    }

    #[inline(always)]
    pub(crate) fn spend(&mut self) -> Result<(), GaveUp> {
        if self.spent == self.next_check {
            if self.spent == self.limits.nodes || (self.limits.give_up)() {
                return Err(GaveUp);
            }
            self.next_check = self.limits.nodes.min(self.spent + ASK_EVERY);
        }
        self.spent += 1;
        Ok(())
    }
}

/// Results that can be found again. When it is full it forgets them all, which costs time and changes no answer.
#[derive(Clone)]
pub(crate) struct Memo<K, V>(FxHashMap<K, V>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    /// A map has a power of two of slots, and fills seven in eight. These take at most 32 MB.
    const CAPACITY: usize = (1 << ((32 << 20) / size_of::<(K, V)>()).ilog2()) / 8 * 7;

    #[inline(always)]
    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        self.0.get(key)
    }

    #[inline(always)]
    pub(crate) fn entry(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        if self.0.len() == Self::CAPACITY {
            self.clear();
        }
        self.0.entry(key).or_default()
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}
