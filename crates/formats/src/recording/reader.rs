//! Reads any recording's frames one by one, and holds none of them.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek, SeekFrom};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quadrop_base::error::{Error, Place, Result, ensure, invalid, io_error};
use quadrop_base::text;
use quadrop_game::{Piece, Rules};

use super::{Chunk, Contents, Entry, Header, LONGEST_FRAME, MAGIC};

/// A file, or bytes in memory.
trait Source: Read + Seek + Send + Sync + UnwindSafe + RefUnwindSafe {}

impl<S: Read + Seek + Send + Sync + UnwindSafe + RefUnwindSafe> Source for S {}

pub struct Reader {
    source: Box<dyn Source>,
    pub name: PathBuf,
    pub header: Header,
    pub rules: Rules,
    /// Where the next chunk starts.
    pub offset: u64,
    /// Whether the file has been seen to stop in the middle of a chunk.
    pub is_cut: bool,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(Box::new(BufReader::new(File::open(path).map_err(io_error(path))?)), path)
    }

    /// Reads a file's contents. Errors call it `name`.
    pub fn of(bytes: Arc<[u8]>, name: &Path) -> Result<Self> {
        Self::new(Box::new(Cursor::new(bytes)), name)
    }

    fn new(mut source: Box<dyn Source>, name: &Path) -> Result<Self> {
        let (header, offset) = read_header(&mut source, name).in_file(name)?;
        let rules = header.rules().in_file(name)?;
        Ok(Self { source, name: name.to_owned(), header, rules, offset, is_cut: false })
    }

    /// The next chunk in the file.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        ensure!(
            !self.header.is_match(),
            "{}: this is the recording of a match, which only `replay` and `review` open",
            self.name.display()
        );
        self.next_frame()?.map(|payload| Chunk::parse(&payload).in_file(&self.name)).transpose()
    }

    pub fn next_frame(&mut self) -> Result<Option<Vec<u8>>> {
        match read_frame(&mut self.source, self.offset, &self.name).in_file(&self.name)? {
            Frame::Whole(payload) => {
                self.offset += payload.len() as u64 + 8;
                Ok(Some(payload))
            }
            last => {
                self.is_cut = matches!(last, Frame::Cut);
                Ok(None)
            }
        }
    }

    /// The next chunk, which an earlier reading has found to be there.
    pub fn known_chunk(&mut self) -> Result<Chunk> {
        let chunk = self.next_chunk()?;
        chunk.ok_or_else(|| {
            invalid!("{}: this recording changed while it was being read", self.name.display())
        })
    }

    pub fn seek(&mut self, offset: u64) -> Result<()> {
        self.offset = self.source.seek(SeekFrom::Start(offset)).map_err(io_error(&self.name))?;
        Ok(())
    }

    pub fn chunk_at(&mut self, offset: u64) -> Result<Chunk> {
        self.seek(offset)?;
        self.known_chunk()
    }

    /// Where the rest of the chunks are, by game and then by move.
    pub fn index(&mut self) -> Result<Vec<Entry>> {
        let mut index = Vec::new();
        while let (offset, Some(Chunk { game, start, moves, end })) = (self.offset, self.next_chunk()?) {
            index.push(Entry { game, start: start.pieces, offset, moves: moves.len() as u16, end });
        }
        index.sort_unstable_by_key(|entry| (entry.game, entry.start, entry.offset));
        Ok(index)
    }
}

/// The header, and the bytes up to its end.
fn read_header(source: &mut impl Read, name: &Path) -> Result<(Header, u64)> {
    let start = read_up_to(source, MAGIC.len() + 1, name)?;
    let Some(&[version]) = start.strip_prefix(MAGIC) else {
        return Err(invalid!("this is not a recording; `quadrop play` can make one"));
    };
    ensure!(
        (1..=3).contains(&version),
        "this recording has format version {version}, and quadrop reads versions 1 to 3"
    );
    let mut offset = start.len() as u64;
    let mut next = || {
        let Frame::Whole(payload) = read_frame(source, offset, name)? else {
            return Err(invalid!("this recording is cut off before its first move"));
        };
        offset += payload.len() as u64 + 8;
        Ok(payload)
    };
    let header: Header = text::json(&String::from_utf8_lossy(&next()?))?;
    let contents = match version {
        1 => Contents::Games,
        2 => Contents::Match,
        _ => {
            let mut letters = Vec::new();
            while letters.pop_if(|last| *last == b'\n').is_none() {
                letters.extend(next()?);
            }
            let pieces = letters.into_iter().map(|letter| Piece::try_from(char::from(letter)));
            Contents::Sequence(pieces.collect::<Result<_>>().at("its sequence")?)
        }
    };
    Ok((Header { contents, ..header }, offset))
}

enum Frame {
    Whole(Vec<u8>),
    Cut,
    EndOfFile,
}

fn read_up_to(source: &mut impl Read, length: usize, name: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    source.take(length as u64).read_to_end(&mut bytes).map_err(io_error(name))?;
    Ok(bytes)
}

fn read_frame(source: &mut impl Read, offset: u64, name: &Path) -> Result<Frame> {
    let damaged = || -> Error { invalid!("this recording is damaged at byte {offset}") };
    let length = match read_up_to(source, 4, name)?[..] {
        [] => return Ok(Frame::EndOfFile),
        // After a power cut, a file can end in zeros.
        [0, 0, 0, 0] => return Ok(Frame::Cut),
        [a, b, c, d] => Some(u32::from_le_bytes([a, b, c, d]))
            .filter(|&n| n as usize <= LONGEST_FRAME)
            .ok_or_else(damaged)?,
        _ => return Ok(Frame::Cut),
    } as usize;
    let mut payload = read_up_to(source, length + 4, name)?;
    if payload.len() < length + 4 {
        return Ok(Frame::Cut);
    }
    let crc = payload.split_off(length);
    if crc == crc32fast::hash(&payload).to_le_bytes() { Ok(Frame::Whole(payload)) } else { Err(damaged()) }
}
