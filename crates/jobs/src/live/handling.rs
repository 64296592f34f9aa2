//! How a person's piece answers keys that are held, and the time.

use quadrop_base::error::{Result, check_positive, check_range};
use quadrop_base::options;
use quadrop_game::Key;

/// The most shifts or rows that one look at the clock makes up for.
const MOST_REPEATS: u32 = 40;

options! {
    /// How fast a person's piece falls, and how a key repeats while it is held.
    pub struct Handling {
        /// Rows that a piece falls each second [default: 1.5]
        gravity: Option<f64> = "X",
        /// Milliseconds until a shift that is held repeats, where key releases are reported [default: 167]
        das: Option<f64> = "MS",
        /// Milliseconds between those repeats, and between the rows of a soft drop. 0 is at once [default: 33]
        arr: Option<f64> = "MS",
    }
}

/// The keys that are down, and when each next repeats. Times are in seconds.
#[derive(Clone, Debug)]
pub(super) struct Repeats {
    pub fall_time: f64,
    delay: f64,
    gap: f64,
    /// Oldest first. Of two shifts, only the later repeats.
    held: Vec<(Key, f64)>,
}

impl Repeats {
    pub(super) fn new(&Handling { gravity, das, arr }: &Handling) -> Result<Self> {
        let (gravity, das, arr) = (gravity.unwrap_or(1.5), das.unwrap_or(167.0), arr.unwrap_or(33.0));
        check_positive("gravity", gravity)?;
        check_range("das", das, 0.0..=1000.0)?;
        check_range("arr", arr, 0.0..=1000.0)?;
        let fall_time = gravity.clamp(1e-4, 1000.0).recip();
        Ok(Self { fall_time, delay: das / 1000.0, gap: arr / 1000.0, held: Vec::new() })
    }

    pub(super) fn press(&mut self, key: Key, now: f64) {
        self.release(key, now);
        match key {
            Key::Left | Key::Right => self.held.push((key, now + self.delay)),
            Key::Down => self.held.push((key, now + self.gap)),
            _ => {}
        }
    }

    pub(super) fn release(&mut self, key: Key, now: f64) {
        self.held.retain(|held| held.0 != key);
        // A shift that was overruled has not been repeating meanwhile.
        self.held.iter_mut().for_each(|held| held.1 = held.1.max(now));
    }

    /// The presses that are due.
    pub(super) fn due(&mut self, now: f64) -> Vec<Key> {
        let (shift, mut keys) =
            (self.held.iter().map(|held| held.0).rfind(|&key| key != Key::Down), Vec::new());
        for (key, next) in self.held.iter_mut().filter(|held| held.0 == Key::Down || Some(held.0) == shift) {
            if now >= *next {
                let count = if self.gap > 0.0 {
                    1 + ((now - *next) / self.gap).min(1e6) as u32
                } else {
                    MOST_REPEATS
                };
                keys.extend((0..count.min(MOST_REPEATS)).map(|_| *key));
                *next += self.gap * f64::from(count);
            }
        }
        keys
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_shift_repeats_after_its_delay_and_the_later_of_two_wins() {
        let mut repeats = Repeats::new(&Handling::default().das(100.0).arr(20.0)).unwrap();
        repeats.press(Key::Left, 0.0);
        assert_eq!((repeats.due(0.099), repeats.due(0.145)), (vec![], vec![Key::Left; 3]));
        repeats.press(Key::Right, 0.15);
        assert_eq!((repeats.due(0.24), repeats.due(0.251)), (vec![], vec![Key::Right]));
        repeats.release(Key::Right, 1.0);
        assert_eq!(repeats.due(1.001), [Key::Left]);
        repeats.release(Key::Left, 1.002);
        assert_eq!(repeats.due(9.0), []);
    }
}
