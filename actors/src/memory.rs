//! The Memory actor: the one owner of `memory.json`. It reads the file for each request, so the
//! producer may edit it at any time.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, ready};
use setwright_memory::{FORMAT, MOST_BYTES, Memory, Unreadable};
use setwright_set::{Code, Refusal};

use crate::bus::{Serve, Service};

const FILE: &str = "memory.json";

pub struct MemoryKeeper {
    home: PathBuf,
}

/// What it changes is saved, unless it fails.
pub struct Recollect<F>(pub F);

impl Service for MemoryKeeper {
    const NAME: &'static str = "Memory";
    const CAPACITY: usize = 64;
    const IS_SERIAL: bool = true;
}

impl<T: Send + 'static, F: FnOnce(&mut Memory) -> Result<T, Refusal>> Serve<Recollect<F>>
    for MemoryKeeper
{
    type Reply = Result<T, Refusal>;

    fn serve(&mut self, Recollect(work): Recollect<F>) -> LocalBoxFuture<'static, Self::Reply> {
        let answer = self.load().and_then(|before| {
            let mut memory = before.clone();
            let answer = work(&mut memory)?;
            if memory != before {
                self.save(&memory)?;
            }
            Ok(answer)
        });
        ready(answer).boxed_local()
    }
}

impl MemoryKeeper {
    pub fn new(home: &Path) -> MemoryKeeper {
        MemoryKeeper { home: home.to_owned() }
    }

    fn load(&self) -> Result<Memory, Refusal> {
        let path = self.home.join(FILE);
        let why = match read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Memory::default()),
            Err(error) => return Err(unusable(&path, &error)),
            Ok(Ok(memory)) => return Ok(memory),
            Ok(Err(Unreadable::Newer(format))) => return Err(newer(&path, format)),
            Ok(Err(Unreadable::Damaged(why))) => why,
        };
        let kept = (1..)
            .map(|number| self.home.join(format!("memory.set-aside-{number}.json")))
            .find(|it| !it.exists())
            .unwrap_or_default();
        fs::rename(&path, &kept).map_err(|error| unusable(&path, &error))?;
        let memory =
            Memory { set_aside: vec![format!("{} ({why})", kept.display())], ..Memory::default() };
        self.save(&memory).map(|()| memory)
    }

    fn save(&self, memory: &Memory) -> Result<(), Refusal> {
        let path = self.home.join(FILE);
        crate::disk::replace(&path, &encode(memory)?).map_err(|error| unusable(&path, &error))
    }
}

/// A file that exists is left alone.
pub fn export(memory: &Memory, path: &Path) -> Result<(), Refusal> {
    let bytes = encode(&memory.portable())?;
    File::create_new(path).and_then(|mut file| file.write_all(&bytes)).map_err(|error| match error
        .kind()
    {
        io::ErrorKind::AlreadyExists => {
            Refusal::invalid(format!("{} exists already", path.display()))
                .then("Give a new file's name.")
        }
        _ => unusable(path, &error),
    })
}

pub fn import(path: &Path) -> Result<Memory, Refusal> {
    match read(path).map_err(|error| unusable(path, &error))? {
        Ok(memory) => Ok(memory),
        Err(Unreadable::Newer(format)) => Err(newer(path, format)),
        Err(Unreadable::Damaged(why)) => {
            Err(Refusal::invalid(format!("{} is not an exported memory: {why}", path.display()))
                .then("Mend it, or export it again."))
        }
    }
}

fn read(path: &Path) -> io::Result<Result<Memory, Unreadable>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > MOST_BYTES {
        return Err(io::Error::other(format!(
            "it is no file, or is over {} MiB",
            MOST_BYTES >> 20
        )));
    }
    let mut bytes = Vec::new();
    File::open(path)?.read_to_end(&mut bytes)?;
    let text = setwright_music::decoded(&bytes)
        .ok_or_else(|| Unreadable::Damaged("it is neither UTF-8 nor UTF-16".to_owned()));
    Ok(text.and_then(|text| Memory::parse(&text)))
}

fn encode(memory: &Memory) -> Result<Vec<u8>, Refusal> {
    let too_large = || {
        Refusal::new(Code::TooLarge, format!("the memory would be over {} MiB", MOST_BYTES >> 20))
            .then("Forget some techniques.")
    };
    serde_json::to_vec_pretty(memory)
        .ok()
        .filter(|bytes| bytes.len() as u64 <= MOST_BYTES)
        .ok_or_else(too_large)
}

fn unusable(path: &Path, error: &io::Error) -> Refusal {
    let code = if error.kind() == io::ErrorKind::NotFound {
        Code::NotFound
    } else {
        Code::InvalidArgument
    };
    Refusal::new(code, format!("{} cannot be used: {error}", path.display()))
        .then("Check the path, its permissions and the room on the disk.")
}

fn newer(path: &Path, format: u64) -> Refusal {
    Refusal::new(
        Code::UpgradeRequired,
        format!(
            "{} has format {format}, from a newer Setwright; this one reads format {FORMAT}",
            path.display()
        ),
    )
    .then("Update Setwright.")
}
