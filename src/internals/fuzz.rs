//! What each fuzz target asserts. The tests replay tests/corpus/, which has a folder for each.

use std::path::Path;

use quadrop_base::text::{Items, Notes};
use quadrop_formats::checkpoint;
use quadrop_formats::recording::{Header, Reader, Recording, frame};
use quadrop_formats::tbp::Request;
use quadrop_game::FULL_ROW;
use quadrop_game::notation::positions::Positions;
use quadrop_game::notation::{fumen, pattern, queue};
use quadrop_jobs::check::{Case, CheckReport, TraceCheck};
use quadrop_jobs::{Deal, TbpBot};

use crate::*;

/// Reads a position from any bytes, and panics if the engine and the reference differ on it.
pub fn engine(bytes: &[u8]) {
    let Some((&[height, piece, next, model], rows)) = bytes.split_first_chunk() else { return };
    let rules = if height < 128 {
        Rules::classic(usize::from(height % 28))
    } else {
        Rules::guideline(usize::from(height % 21))
    };
    let rules = rules.unwrap_or(Rules::REFERENCE);
    let row = |&pair| u16::from_le_bytes(pair) % FULL_ROW;
    let rows: Vec<u16> = rows.as_chunks().0.iter().map(row).take(rules.lock_rows()).collect();
    let queue: [Piece; 8] =
        std::array::from_fn(|i| Piece::ALL[usize::from(if i == 0 { piece } else { next }) % 7]);
    let preview = usize::from(model >= 240);
    let model = Model::builtins().nth(usize::from(model) % Model::builtins().count()).unwrap();
    let player = Some((model, Lookahead::new(preview, 0, Beam::FULL).unwrap()));
    let case = Case {
        rules,
        board: Board::from_rows(&rows).unwrap(),
        queue,
        held: rules.has_hold().then_some(queue[1]),
        randomizer: Default::default(),
        player,
    };
    case.check(&Backend::available(), None, &mut CheckReport::default()).unwrap();
}

/// Any board that is read must read the same once it is drawn again. A row that is added is never dropped in silence.
pub fn positions(bytes: &[u8]) {
    for position in Position::parse(bytes).unwrap_or_default() {
        let drawn = format!("..........\n{}", position.board);
        assert_eq!(drawn.parse::<Board>().unwrap(), position.board);
    }
    let read = |text: &[u8]| {
        let mut warnings = Vec::new();
        let positions = Positions::new(Items::of(text), None, Notes::new(|note| warnings.push(note)));
        (positions.collect::<Result<Vec<_>>>().ok(), warnings)
    };
    if let (Some(before), warnings) = read(bytes)
        && warnings.is_empty()
        && str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0'))
    {
        let (after, warnings) = read(&[bytes, b"\n#.#.#.#.#."].concat());
        assert!(after != Some(before) || !warnings.is_empty());
    }
}

/// Any queue that is read must read the same as plain letters.
pub fn queue(bytes: &[u8]) {
    if let Ok(pieces) = quadrop_base::text::decode(bytes).and_then(|text| queue::parse(&text)) {
        assert_eq!(queue::parse(&queue::letters(&pieces)).unwrap(), pieces);
    }
}

/// Any pattern that is read has sorted queues of one length, and the first of them read the same as a list. The same
/// bytes are also tried as a set-up, whose board must read the same once it is drawn again.
pub fn pattern(bytes: &[u8]) {
    let read = |text: &str| pattern::read(text, &mut Notes::unheard());
    if let Ok(queues) = quadrop_base::text::decode(bytes).and_then(|text| read(&text)) {
        assert!(queues.windows(2).all(|pair| pair[0] < pair[1] && pair[0].len() == pair[1].len()));
        let first = &queues[..queues.len().min(100)];
        assert_eq!(read(&first.iter().map(|queue| format!("{queue};")).collect::<String>()).unwrap(), first);
    }
    for setup in Positions::new(Items::of(bytes), None, Notes::unheard()).of_setups().flatten() {
        assert_eq!(format!("..........\n{}", setup.board).parse::<Board>().unwrap(), setup.board);
    }
}

/// Any model that is read must give every move a finite value, and be the same once it is saved.
pub fn model(bytes: &[u8]) {
    if let Ok(model) = Model::from_bytes(bytes) {
        assert_eq!(Model::from_bytes(&model.to_bytes()).unwrap().weights(), model.weights());
        let player =
            search::Description::of_model(&model, Lookahead::GREEDY, Backend::default()).player().unwrap();
        let position = Position::new(Board::from_rows(&[511, 77, 3]).unwrap(), vec![Piece::L]);
        let ranked = Analysis::of(&*player, Rules::GUIDELINE, position).unwrap().moves;
        assert!(ranked.len() >= 34 && ranked.iter().all(|ranked| ranked.value.is_finite()));
    }
}

/// Any board and move that are read must survive being written again, and a page with a piece has a queue.
pub fn fumen(bytes: &[u8]) {
    let pages = fumen::first_code(&String::from_utf8_lossy(bytes)).map_or(Vec::new(), |code| code.pages);
    for (index, page) in pages.iter().enumerate().take(20) {
        let (board, piece) = page.position();
        let again = fumen::first_code(&fumen::encode(&board, piece.as_slice()).unwrap()).unwrap();
        assert_eq!(again.pages[0].position(), (board, piece));
        assert!(piece.is_none() || !fumen::pieces(&pages, index).1.is_empty());
    }
}

/// Whatever came before, the bot answers a request for a move.
pub fn tbp(bytes: &[u8]) {
    let mut bot = TbpBot::new(Box::new(Bot::new(Model::builtin("dt20").unwrap())), Rules::GUIDELINE).unwrap();
    for line in bytes.split(|&byte| byte == b'\n').take(20) {
        _ = Request::parse(line).and_then(|request| bot.handle(request));
    }
    assert!(bot.handle(Request::Suggest).unwrap().unwrap()["moves"].is_array());
}

/// A trace is checked or refused.
pub fn trace(bytes: &[u8]) {
    if let Ok(report) = TraceCheck::new(Rules::default()).run(bytes) {
        assert_eq!(report.differences > 0, report.first.is_some());
    }
}

/// Any game that replays must conserve its cells.
pub fn recording(bytes: &[u8]) {
    replay(bytes);
    // A checksum turns nearly every mutation away, so the bytes are also given a sound one, as a chunk.
    for rules in ["classic", "reference", "guideline"] {
        let header = Header {
            settings: [("rules".to_owned(), rules.into())].into_iter().collect(),
            player: String::new(),
            contents: Default::default(),
        };
        replay(&[header.to_bytes(), frame(bytes)].concat());
    }
}

fn replay(bytes: &[u8]) {
    let Ok(mut recording) = Reader::of(bytes.into(), Path::new("fuzz")).and_then(Recording::new) else {
        return;
    };
    for last in recording.games() {
        let chunk = recording.chunk(last).unwrap();
        for outcome in [recording.replay(last.game, |_, _| ()), chunk.replay(recording.rules, |_, _| ())] {
            assert!(outcome.map_or(true, |outcome| outcome.conserves_cells()));
        }
    }
}

/// Any checkpoint that is read must hold games that conserve their cells.
pub fn checkpoint(bytes: &[u8]) {
    let setup = Deal::new(Rules::classic(7).unwrap())
        .played_by(&Bot::new(Model::builtin("dellacherie").unwrap()))
        .unwrap();
    let mut settings = setup.identity();
    settings.insert("first_game".to_owned(), 0.into());
    if let Ok(saved) = checkpoint::parse(bytes, &settings, setup.deal.rules) {
        assert!(saved.state.games.iter().all(quadrop_game::Outcome::conserves_cells));
    }
    use quadrop_training::checkpoint::{Format, Identity, parse};
    assert!(parse::<Vec<f32>>(bytes, Format::first(None), &Identity::new("no such method")).is_err());
}

/// Any 2048 model that is read must give every legal move a finite value.
pub fn twenty48(bytes: &[u8]) {
    use quadrop_twenty48::{Bot, Game, Model};
    if let Ok(model) = Model::from_bytes(bytes) {
        let values = Bot::new(model).values(Game::new(Seed(0)).board());
        assert!(values.iter().flatten().filter(|value| value.is_finite()).count() >= 2);
    }
}

/// Any 2048 board that is read must read the same once it is drawn again.
pub fn twenty48_board(bytes: &[u8]) {
    if let Ok(reading) = quadrop_twenty48::reader::read(bytes) {
        assert_eq!(reading.board.to_string().parse().ok(), Some(reading.board));
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    /// Runs a target on each file of its corpus, whole and cut off in the middle.
    fn replay(name: &str, target: fn(&[u8])) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus").join(name);
        for file in std::fs::read_dir(folder).unwrap() {
            let path = file.unwrap().path();
            // A failed test shows its output, whose last line then names the file.
            println!("{}", path.display());
            let bytes = std::fs::read(path).unwrap();
            target(&bytes);
            target(&bytes[..bytes.len() / 2]);
        }
    }

    macro_rules! corpus_tests {
        ($($target:ident)*) => {$(
            #[test]
            fn $target() {
                replay(stringify!($target), super::$target);
            }
        )*};
    }

    corpus_tests!(engine positions queue pattern model fumen tbp trace recording checkpoint twenty48 twenty48_board);
}
